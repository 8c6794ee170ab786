#include "passes/FlattenRamps/Emit/Elementwise.h"

#include "passes/FlattenRamps/Emit/FlattenContext.h"
#include "passes/FlattenRamps/Emit/Ramps.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace multiramp::flatten {

static Value constantPiece(PieceEmitter &emit, DenseElementsAttr elements,
                           ArrayRef<LaneId> lanes) {
  auto all = elements.getValues<Attribute>();
  if (lanes.size() == 1)
    return emit.constant(cast<TypedAttr>(all[lanes.front()]));
  return emit.constant(DenseElementsAttr::get(
      cast<VectorType>(pieceType(elements.getType(), lanes.size())),
      llvm::map_to_vector(lanes, [&](LaneId lane) { return all[lane]; })));
}

LaneRefs locateGenerated(FlattenContext &context, Operation *op,
                         ArrayRef<LaneId> lanes) {
  PieceEmitter &emit = context.emit;
  Type element = getElementTypeOrSelf(op->getResult(0));
  if (isRamp(op))
    return refsTo(rampPiece(emit, op, lanes, element));
  DenseIntOrFPElementsAttr elements;
  bool isPoison = !matchPattern(op, m_Constant(&elements));
  if (!isPoison && !elements.isSplat())
    return refsTo(constantPiece(emit, elements, lanes));
  TypedAttr scalar = isPoison ? emit.builder().getZeroAttr(element)
                              : elements.getSplatValue<TypedAttr>();
  return LaneRefs(lanes.size(), {emit.constant(scalar), 0});
}

/// The type that takes the most register space. A mask counts only if all are
/// masks.
static Type widestType(Operation *op) {
  Type widest = op->getResult(0).getType();
  for (Type type : op->getOperandTypes())
    if (hasLanes(type) && !getElementTypeOrSelf(type).isInteger(1) &&
        (getElementTypeOrSelf(widest).isInteger(1) ||
         laneBits(type) > laneBits(widest)))
      widest = type;
  return widest;
}

/// Casts and comparisons of indices usually need no 64-bit lanes.
int naturalWidth(const Machine &machine, Operation *op) {
  Type widest = widestType(op), result = op->getResult(0).getType();
  if (getElementTypeOrSelf(widest).isIndex())
    return registerLanes(machine, result);
  return registerLanes(machine, widest);
}

/// An op that narrows takes several registers at once, so that it can fill one
/// by packing. So does one that gives a mask, which may select narrow lanes.
static int resultWidth(const Machine &machine, Operation *op) {
  Type result = getElementTypeOrSelf(op->getResult(0));
  return registerLanes(machine, result.isInteger(1)
                                    ? IntegerType::get(op->getContext(), 8)
                                    : result);
}

Operation *cloneForLanes(FlattenContext &context, Operation *op,
                         ArrayRef<LaneId> lanes) {
  SmallVector<Value> operands;
  for (Value operand : op->getOperands())
    operands.push_back(hasLanes(operand.getType()) ? context.get(operand, lanes)
                                                   : operand);
  Operation *piece = context.emit.builder().clone(*op);
  piece->setOperands(operands);
  for (Value result : piece->getResults())
    result.setType(pieceType(result.getType(), lanes.size()));
  return piece;
}

void computeElementwise(FlattenContext &context, Operation *op,
                        ArrayRef<LaneId> lanes) {
  const Machine &machine = context.machine;
  Value result = op->getResult(0);
  for (ArrayRef<LaneId> wide : chunksOf(lanes, resultWidth(machine, op))) {
    if (Value piece = narrowRampUser(context, op, wide)) {
      context.record(result, wide, piece);
      continue;
    }
    for (ArrayRef<LaneId> chunk :
         chunksOf(wide, widestLanes(machine, widestType(op))))
      for (Value piece : cloneForLanes(context, op, chunk)->getResults())
        context.record(op->getResult(cast<OpResult>(piece).getResultNumber()),
                       chunk, piece);
  }
}

} // namespace multiramp::flatten
