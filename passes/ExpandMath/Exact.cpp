#include "passes/ExpandMath/Functions.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace multiramp::expandmath {

Real roundEven(Real x) {
  // From here on, every number is whole.
  double whole = std::ldexp(1.0, x.format().fractionBits());
  Real magnitude = abs(x);
  return select(magnitude < whole, copySign(magnitude + whole - whole, x), x);
}

Real floor(Real x) {
  Real nearest = roundEven(x);
  return select(nearest > x, nearest - 1.0, nearest);
}

Real ceil(Real x) { return -floor(-x); }

Real trunc(Real x) {
  Expansion &context = *x.context();
  if (context.hardware.hasRounding)
    return {context, context.create<math::TruncOp>(x.in(context))};
  return copySign(floor(abs(x)), x);
}

Real round(Real x) {
  // Adding 1/2 itself would round the number just below 1/2 up.
  double belowHalf = 0.5 - std::ldexp(0.5, -x.format().precision);
  return trunc(x + copySign(belowHalf, x));
}

/// A number within `divisor` of 0 that is congruent to dividend * 2^shift, for
/// operands in [1, 2). Each trip takes as many bits as leave it exact.
static Real shiftedRemainder(Real dividend, Real divisor, Bits shift) {
  Expansion &context = *dividend.context();
  int precision = context.format.precision;
  Real high = realFrom(bitsOf(divisor) & -(int64_t{1} << (precision + 1) / 2));
  Real low = divisor - high;
  Real reciprocal = 1.0 / divisor;

  SmallVector<Value> initial{dividend.in(context), shift.in(context)};
  auto loop = context.create<scf::WhileOp>(
      ValueRange(initial).getTypes(), initial, nullptr,
      [](OpBuilder &builder, Location location, ValueRange state) {
        scf::YieldOp::create(builder, location, state);
      });
  context.builder.setInsertionPointToEnd(loop.getBeforeBody());
  Bits left(context, loop.getBeforeArguments()[1]);
  Bits step = clampBits(left, 0, precision / 2 - 3);
  Real rest = Real(context, loop.getBeforeArguments()[0]) * powerOfTwo(step);
  Real quotient = nearestWhole(rest * reciprocal, -1).real;
  rest = mulAdd(quotient, low, mulAdd(quotient, high, rest));
  left = left - step;
  context.create<scf::ConditionOp>(
      anyLane(context.builder, lessSigned(0, left).value),
      ValueRange{rest.in(context), left.in(context)});
  context.builder.setInsertionPointAfter(loop);
  return {context, loop.getResult(0)};
}

Real fmod(Real x, Real y) {
  Real dividend = abs(x), divisor = abs(y);
  Predicate isDefined = (dividend < kInfinity) & (divisor > 0.0);
  Decomposed a = decompose(dividend), b = decompose(divisor);
  Real rest =
      shiftedRemainder(a.significand, b.significand,
                       selectBits(isDefined, a.exponent - b.exponent, 0));
  rest = select(rest < 0.0, rest + b.significand, rest);
  Real result = copySign(scale(rest, b.exponent), x);
  return select(isDefined, select(dividend < divisor, x, result), kNaN);
}

/// Of the two numbers around an inexact `sum`, the one whose last bit is set.
/// That bit lets a later, coarser rounding see that something was dropped.
static Real roundToOdd(Wide sum) {
  Bits bits = bitsOf(sum.high);
  Bits isBeyond = (bits ^ bitsOf(sum.low)) >> (sum.high.format().width - 1);
  return select(abs(sum.low) > 0.0, realFrom((bits - isBeyond) | 1), sum.high);
}

/// x * 2^exponent with one rounding, also where the result is denormal.
static Real scaleWide(Wide x, Bits exponent) {
  const FloatLayout &format = x.high.format();
  int limit = 2 * (format.bias - 1);
  exponent = clampBits(exponent, -limit, limit + 2);
  Real result = scale(x.high, exponent);

  // Only a tie can go the wrong way: x.low says on which side of it x lies.
  Bits back = clampBits(0 - exponent, 0, limit);
  Real dropped = x.high - scale(result, back);
  Real other = scale(x.high + dropped, exponent);
  Predicate isTie = equal(scale(other, back), x.high + dropped);
  Predicate isPast =
      (abs(x.low) > 0.0) & !lessSigned(bitsOf(dropped) ^ bitsOf(x.low), 0);
  return select(isTie & isPast & lessSigned(exponent, 0), other, result);
}

// Boldo and Melquiond's emulation, on significands so that nothing overflows.
Real fma(Real a, Real b, Real c) {
  int precision = a.format().precision;
  Decomposed x = decompose(abs(a)), y = decompose(abs(b)),
             z = decompose(abs(c));
  Wide product =
      twoProduct(flipSign(x.significand, bitsOf(a) ^ bitsOf(b)), y.significand);
  Bits exponent = x.exponent + y.exponent;
  Bits distance = z.exponent - exponent;
  // An addend further down than this only breaks ties.
  Bits place = clampBits(distance, -2 * precision - 2, precision + 4);
  Predicate hasAddend = !equal(c, 0.0);
  Real addend =
      select(hasAddend, copySign(z.significand, c) * powerOfTwo(place), c);

  Wide upper = twoSum(addend, product.high);
  Real lower = roundToOdd(twoSum(upper.low, product.low));
  Real result = scaleWide(twoSum(upper.high, lower), exponent);

  Predicate isAddendAlone =
      (!isFinite(c)) | (hasAddend & lessSigned(precision + 3, distance));
  Predicate isProductOrdinary =
      isFinite(a) & isFinite(b) & !(equal(a, 0.0) | equal(b, 0.0));
  return select(isProductOrdinary, select(isAddendAlone, c, result), a * b + c);
}

Real narrowFma(Real a, Real b, Real c) {
  // The product is exact in f32, but that of two bf16 can leave its range.
  Real product = a * b;
  Predicate overflows = isFinite(a) & isFinite(b) & !isFinite(product);
  Real factor = select(overflows, 0.5, 1.0);
  Real sum = roundToOdd(twoSum(a * factor * b, c * factor));
  sum = select(overflows, select(isFinite(c), sum * 2.0, c), sum);
  Predicate underflows = equal(c, 0.0) & (abs(a) > 0.0) & (abs(b) > 0.0);
  return select(underflows, product, sum);
}

} // namespace multiramp::expandmath
