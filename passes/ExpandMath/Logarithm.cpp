// log(x) is k * log(2) + log(1 + f), where 1 + f is between the square roots of
// 1/2 and 2. With s = f / (2 + f), log(1 + f) is 2 * atanh(s), an odd series.

#include "passes/ExpandMath/Functions.h"

#include <numbers>

namespace multiramp::expandmath {
namespace {

/// The number 2^octaves * (1 + excess).
struct Reduced {
  Real octaves;
  Real excess;
};

} // namespace

static Reduced reduce(Real x) {
  Decomposed parts = decompose(x, std::numbers::sqrt2 / 2);
  return {toReal(parts.exponent), parts.significand - 1.0};
}

/// log(1 + f) - f.
static Real correction(Real f) {
  Real s = f / (f + 2.0);
  Real square = s * s;
  return s * mulAdd(square, polynomial(square, kLog), -f);
}

/// `result` for a positive finite `x`, else what a logarithm of `x` is.
static Real withLimits(Real x, Real result) {
  Real limit = select(equal(x, 0.0), -kInfinity, select(x < 0.0, kNaN, x));
  return select((x > 0.0) & (x < kInfinity), result, limit);
}

/// log(x) + addend, for an addend below the result's last few bits.
static Real naturalLog(Real x, std::optional<Real> addend = std::nullopt) {
  auto [octaves, f] = reduce(x);
  Wide log2 = wideConstant(x.format(), kLn2);
  Real low = mulAdd(octaves, log2.low, correction(f));
  if (addend)
    low = low + *addend;
  return withLimits(x, mulAdd(octaves, log2.high, f + low));
}

Real log(Real x) { return naturalLog(x); }

/// The logarithm to the base that has `ofTwo` and `ofE` as its logarithms of 2
/// and e. It is exact at the powers of that base.
static Real logToBase(Real x, Wide ofTwo, Wide ofE) {
  auto [octaves, f] = reduce(x);
  Wide fraction = orderedTwoSum(f, correction(f)) * ofE;
  Wide sum = orderedTwoSum(octaves * ofTwo.high, fraction.high);
  Real low = mulAdd(octaves, ofTwo.low, sum.low + fraction.low);
  return withLimits(x, sum.high + low);
}

Real log2(Real x) {
  return logToBase(x, {1.0, 0.0}, wideConstant(x.format(), kLog2OfE));
}

Real log10(Real x) {
  return logToBase(x, wideConstant(x.format(), kLog10Of2),
                   wideConstant(x.format(), kLog10OfE));
}

Real log1p(Real x) {
  Wide sum = twoSum(x, 1.0);
  Real result = naturalLog(sum.high, sum.low / sum.high);
  return select(abs(x) < std::ldexp(1.0, -x.format().precision), x, result);
}

Wide wideLog(Real x) {
  auto [octaves, f] = reduce(x);
  Wide s = f / orderedTwoSum(2.0, f);
  Wide square = s * s;
  Wide twoThirds = wideConstant(x.format(), kTwoThirds);
  Wide series = orderedTwoSum(twoThirds.high,
                              square.high * polynomial(square.high, kWideLog));
  series.low = series.low + twoThirds.low;
  Wide fraction = Wide{s.high * 2.0, s.low * 2.0} + square * s * series;
  Wide log2 = wideConstant(x.format(), kLn2);
  return Wide{octaves * log2.high, octaves * log2.low} + fraction;
}

/// log1p(excess), or log(2 * x) where x is so large that x^2 swallows 1.
static Real areaLog(Real x, Real excess) {
  Predicate isLarge = x > std::ldexp(1.0, x.format().precision + 2);
  return log1p(select(isLarge, x, excess)) +
         select(isLarge, std::numbers::ln2, 0.0);
}

Real asinh(Real x) {
  Real magnitude = abs(x);
  Real square = x * x;
  Real excess = magnitude + square / (1.0 + sqrt(square + 1.0));
  return copySign(areaLog(magnitude, excess), x);
}

Real acosh(Real x) {
  Real t = x - 1.0;
  return select(x < 1.0, kNaN, areaLog(x, t + sqrt(mulAdd(t, t, t + t))));
}

Real atanh(Real x) {
  Real magnitude = abs(x);
  Real twice = magnitude * 2.0;
  // 2x / (1 - x), with the rounded quotient as the smaller of two terms.
  Real excess = twice + twice * magnitude / (1.0 - magnitude);
  Real limit = select(magnitude > 1.0, kNaN, kInfinity);
  return copySign(select(magnitude >= 1.0, limit, log1p(excess) * 0.5), x);
}

} // namespace multiramp::expandmath
