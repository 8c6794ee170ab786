// e^x is 2^n * e^r, where n is the whole number that brings r nearest to 0.

#include "passes/ExpandMath/Functions.h"

#include <numbers>

using std::numbers::ln2;
using std::numbers::log2e;

namespace multiramp::expandmath {

/// 2 to this power overflows, and to its negative rounds to 0.
static double exponentLimit(const FloatLayout &format) {
  return format.bias + format.precision + 8;
}

static Real clampTo(Real x, double limit) {
  return atLeast(atMost(x, limit), -limit);
}

/// e^(high + low) - 1, for a sum within log(2) / 2 of 0.
static Real reducedExpm1(Real high, Real low) {
  Real r = high + low;
  return high + mulAdd(r * r, polynomial(r, kExp), low);
}

/// `x` must be within the exponent limit.
static Exponential boundedExp(Real x, std::optional<Real> low = std::nullopt) {
  llvm::ArrayRef<double> log2Terms = x.format()[kLn2];
  Whole n = nearestWhole(x, log2e);
  // The first term is short, which makes this exact.
  Real high = mulAdd(n.real, -log2Terms[0], x);
  Real rest =
      low ? mulAdd(n.real, -log2Terms[1], *low) : n.real * -log2Terms[1];
  return {reducedExpm1(high, rest), n.bits};
}

Exponential wideExp(Wide x) {
  double limit = exponentLimit(x.high.format()) * ln2;
  return boundedExp(clampTo(x.high, limit),
                    select(abs(x.high) < limit, x.low, 0.0));
}

Real boundedExpm1(Real x) {
  Exponential e = boundedExp(x);
  Real power = powerOfTwo(e.exponent);
  return mulAdd(power, e.excess, power - 1.0);
}

Real exp(Real x) {
  return boundedExp(clampTo(x, exponentLimit(x.format()) * ln2)).value();
}

Real exp2(Real x) {
  x = clampTo(x, exponentLimit(x.format()));
  Whole n = nearestWhole(x, 1);
  Real r = (x - n.real) * ln2;
  return Exponential{mulAdd(r * r, polynomial(r, kExp), r), n.bits}.value();
}

Real expm1(Real x) {
  const FloatLayout &format = x.format();
  // The upper bound just overflows. Halving keeps 2^n itself finite.
  Exponential e =
      boundedExp(atLeast(atMost(x, (format.bias + 1.25) * ln2), -40));
  Real half = powerOfTwo(e.exponent - 1);
  Real result = mulAdd(half, e.excess, half - 0.5) * 2.0;
  return select(abs(x) < std::ldexp(1.0, -format.precision), x, result);
}

/// e^|x| / 2, which is finite a little longer than e^|x|.
static Real halfExp(Real x) {
  Exponential e = boundedExp(atMost(abs(x), exponentLimit(x.format()) * ln2));
  return scale(1.0 + e.excess, e.exponent - 1);
}

Real sinh(Real x) {
  Real half = halfExp(x);
  Real magnitude = abs(x);
  Real small = oddSeries(magnitude, x * x, kSinh);
  return copySign(select(magnitude < 1.0, small, half - 0.25 / half), x);
}

Real cosh(Real x) {
  Real half = halfExp(x);
  return half + 0.25 / half;
}

Real tanh(Real x) {
  // From here on the result rounds to 1.
  double saturation = x.format().pick(9.1, 19.1);
  Real magnitude = abs(x);
  Real excess = boundedExpm1(atMost(magnitude, saturation) * 2.0);
  Real ratio = excess / (excess + 2.0);
  return copySign(select(magnitude > saturation, 1.0, ratio), x);
}

} // namespace multiramp::expandmath
