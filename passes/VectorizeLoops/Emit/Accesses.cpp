#include "passes/VectorizeLoops/Emit/TileEmitter.h"

#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

/// Each lane gets its own copy. The lanes are the last dimensions, so that an
/// element of all copies is one dense access.
void TileEmitter::emitAllocation(Operation *op) {
  auto type = cast<MemRefType>(op->getResult(0).getType());
  SmallVector<int64_t> shape(type.getShape());
  llvm::append_range(shape, context.lanes.shapeOf(dimsOf(op->getResults())));
  Operation *wide = builder.clone(*op, emitted);
  wide->getResult(0).setType(MemRefType::get(shape, type.getElementType(),
                                             MemRefLayoutAttrInterface(),
                                             type.getMemorySpace()));
}

ValueList TileEmitter::subscriptsOf(Operation *access, DimSet dims) {
  AccessOperands operands = *AccessOperands::of(access);
  ValueList subscripts;
  for (Value subscript : operands.indices.getAsOperandRange())
    subscripts.push_back(get(subscript, dimsOf(subscript) ? dims : 0));
  for (DimSet copy : context.lanes.split(dimsOf(operands.memref->get())))
    subscripts.push_back(context.lanes.spread(
        context.lanes.count(index(access->getLoc(), 0), copy), dims));
  return subscripts;
}

static Value memrefOf(Operation *access) {
  return AccessOperands::of(access)->memref->get();
}

Value TileEmitter::emitLoad(Operation *access, DimSet dims) {
  Value memref = emitted.lookupOrDefault(memrefOf(access));
  ValueList subscripts = subscriptsOf(access, dims);
  return LoadOp::create(
      builder, access->getLoc(),
      context.lanes.typeOf(dims, getElementTypeOrSelf(memref)), memref,
      subscripts, context.lanes.maskOver(dims));
}

Operation *TileEmitter::emitWrite(Operation *access) {
  Location loc = access->getLoc();
  auto found = plan.updates.accumulations.find(access);
  const Accumulation *sum =
      found != plan.updates.accumulations.end() ? &found->second : nullptr;
  // Storing the same value twice is harmless, but an accumulation needs every
  // lane, even where the lanes add the same value.
  DimSet dims = sum ? context.lanes.all() : dimsOf(access->getOperands());
  Value value = get(sum && !sum->isAtomic() ? sum->combiner->getOperand(1)
                                            : access->getOperand(0),
                    dims);
  bool collides = plan.colliding.contains(access) ||
                  dimsOf(access->getOperands().drop_front()) != dims;
  if (sum && !sum->isAtomic() && !collides) {
    value = createCombiner(builder, sum->combiner->getLoc(), sum->kind,
                           emitLoad(access, dims), value, sum->flags);
    sum = nullptr;
  }

  ValueList subscripts = subscriptsOf(access, dims);
  Value mask = context.lanes.maskOver(dims);
  Shape order = context.lanes.loopOrder(dims);
  bool keepsOrder =
      sum ? !isReorderable(sum->kind, value.getType(), sum->flags) : collides;
  auto putInOrder = [&](Value &lanes) {
    if (keepsOrder && lanes && isa<VectorType>(lanes.getType()))
      lanes = builder.createOrFold<vector::TransposeOp>(loc, lanes, order);
  };
  putInOrder(value);
  putInOrder(mask);
  llvm::for_each(subscripts, putInOrder);

  Value memref = emitted.lookupOrDefault(memrefOf(access));
  if (!sum)
    return StoreOp::create(builder, loc, value, memref, subscripts, mask);
  return AccumulateOp::create(builder, loc, sum->kind, value, memref,
                              subscripts, mask, sum->flags, sum->isAtomic());
}

/// An exchange, or an atomic whose result is used, runs for one lane after
/// another, in the order of the loops.
void TileEmitter::emitLaneByLane(Operation *atomic) {
  Location loc = atomic->getLoc();
  DimSet dims = context.lanes.all();
  Shape shape = context.lanes.shapeOf(dims);
  Type element = atomic->getResult(0).getType();
  ValueList operands{get(atomic->getOperand(0), dims),
                     emitted.lookupOrDefault(memrefOf(atomic))};
  llvm::append_range(operands, subscriptsOf(atomic, dims));
  Value mask = context.lanes.maskOver(dims);
  Value zero =
      arith::ConstantOp::create(builder, loc, builder.getZeroAttr(element));
  Value results = context.lanes.spread({zero}, dims);
  for (int64_t lane : shuffleToReorder(shape, context.lanes.loopOrder(dims))) {
    SmallVector<int64_t> position = delinearize(lane, computeStrides(shape));
    auto laneOf = [&](Value value) -> Value {
      return isa<VectorType>(value.getType())
                 ? vector::ExtractOp::create(builder, loc, value, position)
                 : value;
    };
    auto emitIfActive = [&](bool isActive) -> ValueList {
      if (!isActive)
        return {zero};
      return clone(builder, atomic, element,
                   llvm::map_to_vector(operands, laneOf))
          ->getResults();
    };
    ValueList old =
        mask ? emitUniformIf(loc, laneOf(mask), element, emitIfActive)
             : emitIfActive(true);
    results =
        vector::InsertOp::create(builder, loc, old.front(), results, position);
  }
  emitted.map(atomic->getResult(0), results);
  accesses.try_emplace(atomic, atomic);
}

void TileEmitter::emitAccess(Operation *access) {
  auto sum = plan.updates.accumulations.find(access);
  bool accumulates = sum != plan.updates.accumulations.end();
  if (isa<memref::AtomicRMWOp>(access) && !accumulates &&
      context.lanes.all() != 0)
    return emitLaneByLane(access);
  DimSet dims =
      accumulates ? context.lanes.all() : dimsOf(access->getOperands());
  Operation *result = nullptr;
  if (dims == 0) {
    if (accumulates && !sum->second.isAtomic()) {
      emitted.map(
          sum->second.load->getResult(0),
          memref::LoadOp::create(builder, sum->second.load->getLoc(),
                                 emitted.lookupOrDefault(memrefOf(access)),
                                 subscriptsOf(access, 0))
              .getResult());
      builder.clone(*sum->second.combiner, emitted);
    }
    result = builder.clone(*access, emitted);
  } else if (isa<memref::LoadOp>(access)) {
    result = emitLoad(access, dims).getDefiningOp();
    emitted.map(access->getResults(), result->getResults());
  } else if (Operation *packed = emitCompressingStore(access)) {
    result = packed;
  } else {
    result = emitWrite(access);
  }
  if (context.lanes.all() != 0 && !plan.borderLoads.contains(access))
    accesses.try_emplace(access, result);
}
