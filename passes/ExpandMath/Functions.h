// The math functions in f32 and f64. Each treats zeros, infinities and NaN as
// its namesake in C does, and no lane's result depends on another lane.

#ifndef MULTIRAMP_PASSES_EXPANDMATH_FUNCTIONS_H
#define MULTIRAMP_PASSES_EXPANDMATH_FUNCTIONS_H

#include "passes/ExpandMath/Numerics.h"

namespace multiramp::expandmath {

// Exponential.cpp

/// The number (1 + excess) * 2^exponent, with an excess in [-0.3, 0.42].
struct Exponential {
  Real excess;
  Bits exponent;

  Real value() const { return scale(1.0 + excess, exponent); }
};
/// e^x. Where that overflows or underflows, so does the result's `value`.
Exponential wideExp(Wide x);

/// e^x - 1, for an x at which e^x is a normal number.
Real boundedExpm1(Real x);

Real exp(Real x);
Real exp2(Real x);
Real expm1(Real x);
Real sinh(Real x);
Real cosh(Real x);
Real tanh(Real x);

// Logarithm.cpp

/// log(x) of a positive finite x, with enough extra bits for a power.
Wide wideLog(Real x);

Real log(Real x);
Real log2(Real x);
Real log10(Real x);
Real log1p(Real x);
Real asinh(Real x);
Real acosh(Real x);
Real atanh(Real x);

// Power.cpp

Real pow(Real x, Real y);
/// Nothing unless `y` is an exponent that has a quicker form.
std::optional<Real> powByConstant(Real x, double y);
/// `exponent` holds signed integers of any width.
Real powi(Real x, mlir::Value exponent);
Real cbrt(Real x);
/// A power of integers, which wraps. A negative exponent truncates to 0 or 1.
mlir::Value integerPow(mlir::OpBuilder &builder, mlir::Location location,
                       mlir::Value base, mlir::Value exponent);

// Trigonometric.cpp

Real sin(Real x);
Real cos(Real x);
std::pair<Real, Real> sinCos(Real x);
Real tan(Real x);
Real asin(Real x);
Real acos(Real x);
Real atan(Real x);
Real atan2(Real y, Real x);

// ErrorFunction.cpp

Real erf(Real x);
Real erfc(Real x);

// Exact.cpp: the functions whose result is exact, or correctly rounded.

Real roundEven(Real x);
Real floor(Real x);
Real ceil(Real x);
Real trunc(Real x);
Real round(Real x);
Real fmod(Real x, Real y);
Real fma(Real a, Real b, Real c);
/// a * b + c for operands that came from f16 or bf16, such that rounding it to
/// their type gives what a single rounding would.
Real narrowFma(Real a, Real b, Real c);

} // namespace multiramp::expandmath

#endif // MULTIRAMP_PASSES_EXPANDMATH_FUNCTIONS_H
