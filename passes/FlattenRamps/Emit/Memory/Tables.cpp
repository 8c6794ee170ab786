#include "passes/FlattenRamps/Emit/Memory/Tables.h"

#include "lib/IR/Elements.h"
#include "passes/FlattenRamps/Emit/Masks.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace multiramp::flatten {

static bool isSmallTable(const Machine &machine, LoadOp load, int64_t lanes) {
  MemRefType type = load.getMemref().getType();
  if (type.getRank() == 0 || type.isDynamicDim(type.getRank() - 1) ||
      !type.isLastDimUnitStride() || type.getElementType().isIndex() ||
      llvm::any_of(load.getSubscripts().drop_back().getTypes(), hasLanes))
    return false;
  // Under a mask, the row of a larger array may not exist.
  if (load.getMask() && type.getRank() > 1)
    return false;
  // Shuffles grow with the table, and loads with the lanes.
  int64_t entries = type.getShape().back();
  return entries > 1 && entries <= lanes * std::min<int64_t>(lanes / 2, 4) &&
         entries * elementByteSize(type) <= machine.tableBytes;
}

/// The subscripts, in integers of type `element`. Their low bits are enough, so
/// those that were cast from narrower ones need no 64-bit lanes.
static Value narrowSubscripts(FlattenContext &context, Value subscript,
                              ArrayRef<LaneId> lanes, Type element) {
  PieceEmitter &emit = context.emit;
  LaneRefs refs = context.shapes.resolve(refsTo(subscript, lanes));
  Operation *cast = refs.front().value.getDefiningOp();
  LaneList sourceLanes = lanesOfOneValue(refs);
  if (!isa_and_present<arith::IndexCastOp, arith::IndexCastUIOp>(cast) ||
      sourceLanes.empty() || !hasLanes(cast->getOperand(0).getType()))
    return emit.cast<arith::IndexCastOp>(element,
                                         context.get(subscript, lanes));
  Value source = context.get(cast->getOperand(0), sourceLanes);
  unsigned from = elementBitWidth(source.getType()),
           to = elementBitWidth(element);
  if (from == to)
    return source;
  return from > to ? emit.cast<arith::TruncIOp>(element, source)
                   : emit.cast<arith::ExtUIOp>(element, source);
}

Value emitTableLookup(FlattenContext &context, LoadOp load,
                      ArrayRef<LaneId> lanes) {
  if (!isSmallTable(context.machine, load, std::ssize(lanes)))
    return nullptr;
  PieceEmitter &emit = context.emit;
  Type element = load.getType().getElementType();
  Type bits = emit.builder().getIntegerType(elementBitWidth(element));
  int64_t entries = load.getMemref().getType().getShape().back();

  SmallVector<Value> subscripts(load.getSubscripts().drop_back());
  subscripts.push_back(emit.index(0));
  auto read = emit.create<vector::LoadOp>(VectorType::get(entries, element),
                                          load.getMemref(), subscripts);
  context.order.noteRead(read, load, {load.getMemref()});
  Value table = emit.cast<arith::BitcastOp>(bits, read);
  if (!llvm::isPowerOf2_64(entries)) {
    LaneList padded = enumerateLanes(entries, 1);
    padded.resize(llvm::PowerOf2Ceil(entries), 0);
    table = emit.shuffle(table, table, padded);
  }

  Value indices =
      narrowSubscripts(context, load.getSubscripts().back(), lanes, bits);
  PieceMask mask = maskOf(context, load.getMask(), lanes);
  auto whereActive = [&](Value value) {
    if (mask.isFull())
      return value;
    Value zero = emit.constant(emit.builder().getZeroAttr(value.getType()));
    return emit.select(mask.asCondition(emit), value, zero);
  };
  // An inactive lane's subscript may be poison.
  indices = whereActive(indices);
  return emit.cast<arith::BitcastOp>(
      element,
      whereActive(emit.create<LookupOp>(indices.getType(), table, indices)));
}

} // namespace multiramp::flatten
