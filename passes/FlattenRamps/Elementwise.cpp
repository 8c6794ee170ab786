#include "passes/FlattenRamps/Elementwise.h"

#include "passes/FlattenRamps/Context.h"
#include "passes/FlattenRamps/Ramps.h"

#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace multiramp::flatten {

bool isGenerator(Operation *op) {
  if (op->getNumResults() != 1 || !hasLanes(op->getResult(0).getType()))
    return false;
  DenseIntOrFPElementsAttr elements;
  return isRamp(op) || isa<ub::PoisonOp>(op) ||
         matchPattern(op, m_Constant(&elements));
}

static Value constantPiece(Emitter &emit, DenseElementsAttr elements,
                           ArrayRef<Lane> lanes) {
  auto all = elements.getValues<Attribute>();
  if (lanes.size() == 1)
    return emit.constant(cast<TypedAttr>(all[lanes.front()]));
  return emit.constant(DenseElementsAttr::get(
      cast<VectorType>(pieceType(elements.getType(), lanes.size())),
      llvm::map_to_vector(lanes, [&](Lane lane) { return all[lane]; })));
}

LaneRefs locateGenerated(Context &context, Operation *op,
                         ArrayRef<Lane> lanes) {
  Emitter &emit = context.emit;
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

bool isElementwise(Operation *op) {
  return op->getNumResults() > 0 && op->getNumRegions() == 0 &&
         llvm::all_of(op->getResultTypes(), hasLanes) &&
         OpTrait::hasElementwiseMappableTraits(op) && isMemoryEffectFree(op);
}

/// The type that takes the most register space. Masks take that of the others.
static Type widestType(Operation *op) {
  Type widest = op->getResult(0).getType();
  for (Type type : op->getOperandTypes())
    if (hasLanes(type) && !getElementTypeOrSelf(type).isInteger(1) &&
        (getElementTypeOrSelf(widest).isInteger(1) ||
         laneBits(type) > laneBits(widest)))
      widest = type;
  return widest;
}

int naturalWidth(const Registers &registers, Operation *op) {
  return registers.lanes(widestType(op));
}

/// An op that narrows takes several registers at once, so that it can fill one
/// by packing. So does one that gives a mask, which may select narrow lanes.
static int largestWidth(const Registers &registers, Operation *op) {
  Type result = getElementTypeOrSelf(op->getResult(0));
  int widest = registers.widest(widestType(op));
  return result.isInteger(1) ? widest
                             : std::min(widest, registers.lanes(result));
}

static void cloneFor(Context &context, Operation *op, ArrayRef<Lane> lanes) {
  SmallVector<Value> operands;
  for (Value operand : op->getOperands())
    operands.push_back(hasLanes(operand.getType()) ? context.get(operand, lanes)
                                                   : operand);
  Operation *piece = context.emit.builder().clone(*op);
  piece->setOperands(operands);
  for (auto [whole, part] : llvm::zip(op->getResults(), piece->getResults())) {
    part.setType(pieceType(whole.getType(), lanes.size()));
    context.record(whole, lanes, part);
  }
}

void computeElementwise(Context &context, Operation *op, ArrayRef<Lane> lanes) {
  if (Value piece = narrowRampUser(context, op, lanes))
    return context.record(op->getResult(0), lanes, piece);
  for (ArrayRef<Lane> chunk :
       chunksOf(lanes, largestWidth(context.registers, op)))
    cloneFor(context, op, chunk);
}

} // namespace multiramp::flatten
