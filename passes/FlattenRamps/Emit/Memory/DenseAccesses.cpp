#include "passes/FlattenRamps/Emit/Memory/DenseAccesses.h"

#include "lib/IR/Combiners.h"
#include "passes/FlattenRamps/Emit/FlattenContext.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace multiramp::flatten {

using AccessBuilder = function_ref<Operation *(OpBuilder &, Location)>;

/// Emits an access that runs only if `condition`, which may be null, holds.
/// Where `otherwise` is given, the result is the access's or else that.
static Operation *guarded(PieceEmitter &emit, Value condition, Value otherwise,
                          AccessBuilder access) {
  if (!condition)
    return access(emit.builder(), emit.loc());
  if (!otherwise)
    return emit.create<scf::IfOp>(condition, [&](OpBuilder &b, Location loc) {
      access(b, loc);
      scf::YieldOp::create(b, loc);
    });
  return emit.create<scf::IfOp>(
      condition,
      [&](OpBuilder &b, Location loc) {
        scf::YieldOp::create(b, loc, access(b, loc)->getResults());
      },
      [&](OpBuilder &b, Location loc) {
        scf::YieldOp::create(b, loc, otherwise);
      });
}

static TouchedMemory memoryOf(FlattenContext &context, AccessOpInterface access,
                              RowAddress start, int64_t count) {
  return {access.getMemref(), start, count,
          context.addresses.of(access).family};
}

Value emitRead(FlattenContext &context, AccessOpInterface access,
               RowAddress start, size_t count, PieceMask mask) {
  PieceEmitter &emit = context.emit;
  Value view = context.addresses.rows.viewOf(access.getMemref());
  Value index = context.addresses.rows.indexOf(context, start);
  Type type = pieceType(access.getVectorType(), count);
  Value zero =
      mask.isFull() ? Value() : emit.constant(emit.builder().getZeroAttr(type));
  Operation *read = nullptr;
  if (mask.varying)
    read = emit.create<vector::MaskedLoadOp>(
        cast<VectorType>(type), view, index, mask.asCondition(emit), zero);
  else
    read = guarded(emit, mask.uniform, zero,
                   [&](OpBuilder &b, Location loc) -> Operation * {
                     if (count == 1)
                       return memref::LoadOp::create(b, loc, view, index);
                     return vector::LoadOp::create(
                         b, loc, cast<VectorType>(type), view, index);
                   });
  context.order.noteRead(read, access, memoryOf(context, access, start, count));
  return read->getResult(0);
}

Value emitGather(FlattenContext &context, LoadOp load, ArrayRef<LaneId> lanes) {
  PieceEmitter &emit = context.emit;
  auto type = cast<VectorType>(pieceType(load.getType(), lanes.size()));
  auto [base, offsets] = context.addresses.rows.indicesOf(
      context, load.getMemref(), load.getSubscripts(), lanes);
  Value mask =
      maskOf(context, load.getMask(), lanes).asLanes(emit, lanes.size());
  Value zero = emit.constant(emit.builder().getZeroAttr(type));
  auto gather = emit.create<vector::GatherOp>(
      type, context.addresses.rows.viewOf(load.getMemref()), base, offsets,
      mask, zero);
  context.order.noteRead(gather, load, {load.getMemref()});
  return gather;
}

void emitWrite(FlattenContext &context, AccessOpInterface access,
               RowAddress start, Value piece, PieceMask mask) {
  PieceEmitter &emit = context.emit;
  Value view = context.addresses.rows.viewOf(access.getMemref());
  Value index = context.addresses.rows.indexOf(context, start);
  int count = laneCount(piece.getType());
  Operation *write = nullptr;
  if (mask.varying)
    write = emit.create<vector::MaskedStoreOp>(view, index,
                                               mask.asCondition(emit), piece);
  else
    write = guarded(
        emit, mask.uniform, {}, [&](OpBuilder &b, Location loc) -> Operation * {
          if (count == 1)
            return memref::StoreOp::create(b, loc, piece, view, index);
          return vector::StoreOp::create(b, loc, piece, view, index);
        });
  context.order.noteWrite(write, access,
                          memoryOf(context, access, start, count));
}

void emitAtomic(FlattenContext &context, AccumulateOp op, RowAddress address,
                ValueRange values, PieceMask mask) {
  Value view = context.addresses.rows.viewOf(op.getMemref());
  Value index = context.addresses.rows.indexOf(context, address);
  Operation *write = guarded(
      context.emit, mask.uniform, {},
      [&](OpBuilder &b, Location loc) -> Operation * {
        // No target multiplies atomically.
        if (op.getKind() != CombiningKind::MUL && values.size() == 1)
          return memref::AtomicRMWOp::create(
              b, loc, atomicKindOf(op.getKind(), values[0].getType()),
              values[0], view, index);
        auto loop = memref::GenericAtomicRMWOp::create(b, loc, view, index);
        auto body = OpBuilder::atBlockEnd(loop.getBody());
        Value total = loop.getCurrentValue();
        for (Value value : values)
          total = createCombiner(body, loc, op.getKind(), total, value,
                                 withoutValuePromises(op.getFastmath()));
        memref::AtomicYieldOp::create(body, loc, total);
        return loop;
      });
  context.order.noteWrite(write, op, memoryOf(context, op, address, 1));
}

} // namespace multiramp::flatten
