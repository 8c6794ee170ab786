#include "passes/Import/ValueRanges.h"

#include "lib/IR/Elements.h"
#include "lib/IR/Loops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::arith;
using namespace multiramp;

/// This bounds the stack. A longer chain of ops counts as unknown.
static constexpr int maxDepth = 24;

ConstantIntRanges ValueRanges::ofInteger(Value value, int depth) {
  if (auto known = integers.find(value); known != integers.end())
    return known->second;
  if (depth > maxDepth)
    return ConstantIntRanges::maxRange(elementBitWidth(value.getType()));
  ConstantIntRanges range = deriveInteger(value, depth + 1);
  return integers.try_emplace(value, range).first->second;
}

ConstantIntRanges ValueRanges::deriveInteger(Value value, int depth) {
  if (APInt constant; matchPattern(value, m_ConstantInt(&constant)))
    return ConstantIntRanges::constant(constant);
  auto range = ConstantIntRanges::maxRange(elementBitWidth(value.getType()));
  if (scf::ForOp loop = findLoopCountedBy(value);
      loop && !loop.getUnsignedCmp()) {
    APInt first = ofInteger(loop.getLowerBound(), depth).smin();
    APInt end = ofInteger(loop.getUpperBound(), depth).smax();
    return first.slt(end) ? ConstantIntRanges::fromSigned(first, end - 1)
                          : range;
  }

  Operation *op = value.getDefiningOp();
  // Upstream assumes that a shift is not wide.
  APInt amount;
  bool isPlainShift = isa_and_present<ShRUIOp, ShRSIOp>(op) &&
                      matchPattern(op->getOperand(1), m_ConstantInt(&amount)) &&
                      amount.ult(amount.getBitWidth());
  if (!isPlainShift &&
      !isa_and_present<AddIOp, SubIOp, MulIOp, AndIOp, RemUIOp, MinUIOp,
                       MinSIOp, MaxSIOp, ExtUIOp, ExtSIOp, TruncIOp,
                       IndexCastOp, IndexCastUIOp, SelectOp>(op))
    return range;
  SmallVector<IntegerValueRange> operands;
  for (Value operand : op->getOperands())
    operands.emplace_back(ofInteger(operand, depth));
  cast<InferIntRangeInterface>(op).inferResultRangesFromOptional(
      operands, [&](Value, const IntegerValueRange &inferred) {
        if (!inferred.isUninitialized())
          range = inferred.getValue();
      });
  return range;
}

static double magnitudeOf(FloatBounds bounds) {
  return std::max(std::abs(bounds.low), std::abs(bounds.high));
}

static FloatBounds join(FloatBounds a, FloatBounds b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high),
          a.mayBeNaN || b.mayBeNaN};
}

/// The bounds of the result of `op`, given those of its exact value. They allow
/// for several units in the last place, as contraction and Vulkan need.
static FloatBounds afterRounding(Operation *op, FloatBounds exact) {
  const llvm::fltSemantics &format =
      cast<FloatType>(getElementTypeOrSelf(op->getResult(0)))
          .getFloatSemantics();
  int digits = static_cast<int>(APFloat::semanticsPrecision(format));
  double error = std::ldexp(magnitudeOf(exact), 3 - digits) +
                 std::ldexp(1, APFloat::semanticsMinExponent(format));
  if (!(magnitudeOf(exact) + error <
        std::ldexp(1, APFloat::semanticsMaxExponent(format))))
    return {};
  return {exact.low - error, exact.high + error, exact.mayBeNaN};
}

/// For an op that is monotonic in each operand.
template <typename Fn>
static FloatBounds combine(Operation *op, FloatBounds a, FloatBounds b,
                           Fn apply) {
  if (!std::isfinite(magnitudeOf(a)) || !std::isfinite(magnitudeOf(b)))
    return {};
  auto [low, high] = std::minmax({apply(a.low, b.low), apply(a.low, b.high),
                                  apply(a.high, b.low), apply(a.high, b.high)});
  return afterRounding(op, {low, high, a.mayBeNaN || b.mayBeNaN});
}

static FloatBounds lesser(FloatBounds a, FloatBounds b) {
  return {std::min(a.low, b.low), std::min(a.high, b.high),
          a.mayBeNaN || b.mayBeNaN};
}

static FloatBounds greater(FloatBounds a, FloatBounds b) {
  return {std::max(a.low, b.low), std::max(a.high, b.high),
          a.mayBeNaN || b.mayBeNaN};
}

/// Where one operand is NaN, `minnumf` and `maxnumf` give the other.
static FloatBounds ignoringNaN(FloatBounds result, FloatBounds a,
                               FloatBounds b) {
  if (a.mayBeNaN)
    result = join(result, b);
  if (b.mayBeNaN)
    result = join(result, a);
  result.mayBeNaN = a.mayBeNaN && b.mayBeNaN;
  return result;
}

FloatBounds ValueRanges::ofFloat(Value value, int depth) {
  if (auto known = floats.find(value); known != floats.end())
    return known->second;
  if (APFloat constant(0.0); matchPattern(value, m_ConstantFloat(&constant))) {
    double number = constant.convertToDouble();
    return constant.isNaN() ? FloatBounds()
                            : FloatBounds{number, number, false};
  }
  if (depth > maxDepth || !value.getDefiningOp())
    return {};
  FloatBounds bounds = deriveFloat(value.getDefiningOp(), depth + 1);
  return floats[value] = bounds;
}

FloatBounds ValueRanges::ofFloatGiven(Value value, Value condition, bool holds,
                                      int depth) {
  FloatBounds bounds = ofFloat(value, depth);
  auto comparison = condition.getDefiningOp<CmpFOp>();
  if (!comparison || !llvm::is_contained(comparison.getOperands(), value))
    return bounds;
  bool isLeft = comparison.getLhs() == value;
  FloatBounds other = ofFloat(comparison.getOperand(isLeft ? 1 : 0), depth);
  // Whether `value` can relate to the other operand as `x` does to zero.
  auto allows = [&](double x) {
    APFloat left(isLeft ? x : 0.0), right(isLeft ? 0.0 : x);
    return applyCmpPredicate(comparison.getPredicate(), left, right) == holds;
  };
  if (!allows(NAN))
    bounds.mayBeNaN = false;
  else if (other.mayBeNaN)
    return bounds;
  if (!allows(-1))
    bounds.low = std::clamp(other.low, bounds.low, bounds.high);
  if (!allows(1))
    bounds.high = std::clamp(other.high, bounds.low, bounds.high);
  return bounds;
}

FloatBounds ValueRanges::deriveFloat(Operation *op, int depth) {
  auto operand = [&](unsigned k) { return ofFloat(op->getOperand(k), depth); };
  auto binary = [&](auto derive) {
    FloatBounds a = operand(0);
    return derive(a, operand(1));
  };
  auto arithmetic = [&](auto apply) {
    return binary(
        [&](FloatBounds a, FloatBounds b) { return combine(op, a, b, apply); });
  };
  return TypeSwitch<Operation *, FloatBounds>(op)
      .Case<SIToFPOp, UIToFPOp>([&](auto) {
        ConstantIntRanges from = ofInteger(op->getOperand(0), depth);
        if (isa<SIToFPOp>(op))
          return afterRounding(op, {from.smin().signedRoundToDouble(),
                                    from.smax().signedRoundToDouble(), false});
        return afterRounding(op, {from.umin().roundToDouble(),
                                  from.umax().roundToDouble(), false});
      })
      .Case([&](ExtFOp) { return operand(0); })
      .Case([&](TruncFOp) { return afterRounding(op, operand(0)); })
      .Case([&](AddFOp) { return arithmetic(std::plus()); })
      .Case([&](SubFOp) { return arithmetic(std::minus()); })
      .Case([&](MulFOp) { return arithmetic(std::multiplies()); })
      .Case([&](DivFOp) {
        // A device may flush a tiny divisor to zero.
        return operand(1).low >= 0x1p-14 ? arithmetic(std::divides())
                                         : FloatBounds();
      })
      .Case([&](math::AbsFOp) {
        return FloatBounds{0, magnitudeOf(operand(0)), operand(0).mayBeNaN};
      })
      .Case<math::FloorOp, math::CeilOp, math::TruncOp, math::RoundOp,
            math::RoundEvenOp>([&](auto) {
        FloatBounds x = operand(0);
        return FloatBounds{std::floor(x.low), std::ceil(x.high), x.mayBeNaN};
      })
      .Case([&](MinimumFOp) { return binary(lesser); })
      .Case([&](MaximumFOp) { return binary(greater); })
      .Case<MinNumFOp, MaxNumFOp>([&](auto) {
        return binary([&](FloatBounds a, FloatBounds b) {
          return ignoringNaN(isa<MinNumFOp>(op) ? lesser(a, b) : greater(a, b),
                             a, b);
        });
      })
      .Case([&](math::ClampFOp) {
        FloatBounds x = operand(0);
        x = lesser(x, operand(2));
        return greater(x, operand(1));
      })
      .Case([&](SelectOp select) {
        Value condition = select.getCondition();
        FloatBounds a =
            ofFloatGiven(select.getTrueValue(), condition, true, depth);
        return join(
            a, ofFloatGiven(select.getFalseValue(), condition, false, depth));
      })
      .Default(FloatBounds());
}
