// A cast from f32 to an unsigned byte, for example, becomes
//
//   x = x > 0 ? x : 0        which also turns NaN into 0
//   x = x < 255 ? x : 255
//   fptoui x
//
// and each of those selects is one max or min instruction.

#include "passes/Import/Numbers.h"

#include "lib/IR/Elements.h"
#include "passes/Import/ValueRanges.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::arith;
using namespace multiramp;

/// `scalar` in each lane of `type`.
static Value splat(ImplicitLocOpBuilder &b, Type type, TypedAttr scalar) {
  auto lanes = dyn_cast<VectorType>(type);
  return ConstantOp::create(
      b, lanes ? DenseElementsAttr::get(lanes, Attribute(scalar)) : scalar);
}

static Value integerLike(ImplicitLocOpBuilder &b, Value model,
                         const APInt &value) {
  return splat(b, model.getType(),
               b.getIntegerAttr(getElementTypeOrSelf(model), value));
}

/// Makes the users of `op` take `replacement` instead of its result wherever
/// `condition` holds.
static void overrideResult(ImplicitLocOpBuilder &b, Operation *op,
                           Value condition, const APInt &replacement) {
  Value result = op->getResult(0);
  Value constant = integerLike(b, result, replacement);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointAfter(op);
  auto select = SelectOp::create(b, condition, constant, result);
  result.replaceAllUsesExcept(select, select);
}

static void saturateCast(Operation *cast, FloatBounds bounds) {
  bool isSigned = isa<FPToSIOp>(cast);
  unsigned width = elementBitWidth(cast->getResult(0).getType());
  unsigned digits = isSigned ? width - 1 : width;
  // The integers are those from `least` up to, but not including, `end`.
  double end = std::ldexp(1, static_cast<int>(digits));
  double least = isSigned ? -end : 0;
  bool mayBeLow = bounds.low < least && bounds.low <= least - 1;
  bool mayBeHigh = bounds.high >= end;
  if (!mayBeLow && !mayBeHigh && !bounds.mayBeNaN)
    return;

  ImplicitLocOpBuilder b(cast->getLoc(), cast);
  Value x = cast->getOperand(0);
  // A narrower format may not hold the limits.
  if (elementBitWidth(x.getType()) < 32) {
    auto lanes = dyn_cast<VectorType>(x.getType());
    x = ExtFOp::create(
        b, lanes ? lanes.clone(b.getF32Type()) : Type(b.getF32Type()), x);
  }
  auto element = llvm::cast<FloatType>(getElementTypeOrSelf(x));
  auto constant = [&](double value) {
    return splat(b, x.getType(), b.getFloatAttr(element, value));
  };
  auto keepIf = [&](Value value, CmpFPredicate predicate,
                    double limit) -> Value {
    Value bound = constant(limit);
    return SelectOp::create(b, CmpFOp::create(b, predicate, value, bound),
                            value, bound);
  };

  Value clamped = x;
  if (mayBeLow || (bounds.mayBeNaN && !isSigned))
    clamped = keepIf(clamped, CmpFPredicate::OGT, least);
  if (mayBeHigh && digits <= element.getFPMantissaWidth())
    clamped = keepIf(clamped, CmpFPredicate::OLT, end - 1);
  else if (mayBeHigh)
    overrideResult(b, cast,
                   CmpFOp::create(b, CmpFPredicate::OGE, x, constant(end)),
                   APInt::getLowBitsSet(width, digits));
  if (bounds.mayBeNaN && isSigned) {
    Value isNumber = CmpFOp::create(b, CmpFPredicate::ORD, x, x);
    clamped = SelectOp::create(b, isNumber, clamped, constant(0));
  }
  cast->setOperand(0, clamped);
}

static void defineWideShift(Operation *shift) {
  ImplicitLocOpBuilder b(shift->getLoc(), shift);
  Value amount = shift->getOperand(1);
  unsigned width = elementBitWidth(amount.getType());
  Value widest = integerLike(b, amount, APInt(width, width - 1));
  if (!isa<ShRSIOp>(shift))
    return overrideResult(b, shift,
                          CmpIOp::create(b, CmpIPredicate::ugt, amount, widest),
                          APInt::getZero(width));
  shift->setOperand(1, MinUIOp::create(b, amount, widest));
  shift->removeAttr("isExact");
}

void multiramp::defineCastsAndShifts(Operation *root) {
  ValueRanges ranges;
  SmallVector<std::pair<Operation *, FloatBounds>> casts;
  SmallVector<Operation *> shifts;
  root->walk([&](Operation *op) {
    if (isa<FPToSIOp, FPToUIOp>(op))
      casts.emplace_back(op, ranges.ofFloat(op->getOperand(0)));
    if (!isa<ShLIOp, ShRSIOp, ShRUIOp>(op))
      return;
    APInt widest = ranges.ofInteger(op->getOperand(1)).umax();
    if (widest.uge(widest.getBitWidth()))
      shifts.push_back(op);
  });
  for (auto [cast, bounds] : casts)
    saturateCast(cast, bounds);
  for (Operation *shift : shifts)
    defineWideShift(shift);
}
