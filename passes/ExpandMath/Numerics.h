// The building blocks that the functions share: polynomials, powers of two, and
// arithmetic in twice the precision.

#ifndef MULTIRAMP_PASSES_EXPANDMATH_NUMERICS_H
#define MULTIRAMP_PASSES_EXPANDMATH_NUMERICS_H

#include "passes/ExpandMath/Real.h"

namespace multiramp::expandmath {

#include "passes/ExpandMath/Coefficients.inc"

/// The polynomial whose coefficients are `table`, the constant term first.
Real polynomial(Real x, const Table &table);
/// x + x^3 * polynomial(x^2), for a `square` that is x^2.
Real oddSeries(Real x, Real square, const Table &table);

/// A whole number in both of its forms.
struct Whole {
  Real real;
  Bits bits;
};
/// The whole number nearest to x * factor, if below 2^(precision - 2).
Whole nearestWhole(Real x, double factor);
/// Converts a signed integer whose magnitude is below 2^(precision - 2).
Real toReal(Bits integer);

/// 2^exponent, which must be a normal number.
Real powerOfTwo(Bits exponent);
/// x * 2^exponent, for exponents up to twice those of `powerOfTwo`.
Real scale(Real x, Bits exponent);

struct Decomposed {
  Real significand;
  Bits exponent;
};
/// Splits a positive finite number, which may be denormal, so that its
/// significand is in [lowest, 2 * lowest).
Decomposed decompose(Real x, double lowest = 1);

/// `x`, negated where `sign` has its top bit.
Real flipSign(Real x, Bits sign);
Predicate isFinite(Real x);

/// The sum of two numbers, of which `low` is far the smaller.
struct Wide {
  Real high;
  Real low;
};
/// The first two terms of `table`.
Wide wideConstant(const FloatLayout &format, const Table &table);
/// These three are exact, short of overflow and underflow.
Wide twoSum(Real a, Real b);
Wide orderedTwoSum(Real larger, Real smaller);
Wide twoProduct(Real a, Real b);

/// The sum must not cancel by more than a few bits.
Wide operator+(Wide a, Wide b);
Wide operator*(Wide a, Real b);
Wide operator*(Wide a, Wide b);
Wide operator/(Real a, Wide b);

} // namespace multiramp::expandmath

#endif // MULTIRAMP_PASSES_EXPANDMATH_NUMERICS_H
