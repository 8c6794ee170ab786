#include "passes/ExpandMath/Numerics.h"

namespace multiramp::expandmath {

/// Horner's rule on every `stride`th coefficient, from the first.
static Real horner(Real x, llvm::ArrayRef<double> coefficients, size_t stride) {
  if (coefficients.size() <= stride)
    return coefficients.front();
  return mulAdd(horner(x, coefficients.drop_front(stride), stride), x,
                coefficients.front());
}

Real polynomial(Real x, const Table &table) {
  llvm::ArrayRef<double> coefficients = x.format()[table];
  if (coefficients.size() < 5)
    return horner(x, coefficients, 1);
  // The odd and the even terms are two chains that run side by side. The
  // constant term stays out of them, so that only one sum rounds at its size.
  Real square = x * x;
  Real odd = horner(square, coefficients.drop_front(1), 2);
  Real even = horner(square, coefficients.drop_front(2), 2);
  return mulAdd(mulAdd(even, x, odd), x, coefficients.front());
}

Real oddSeries(Real x, Real square, const Table &table) {
  return mulAdd(x * square, polynomial(square, table), x);
}

/// The numbers around this one are the whole numbers, and so are their bits.
static double roundingShift(const FloatLayout &format) {
  return std::ldexp(1.5, format.fractionBits());
}

Whole nearestWhole(Real x, double factor) {
  double shift = roundingShift(x.format());
  Real shifted = mulAdd(x, factor, shift);
  return {shifted - shift, bitsOf(shifted) - x.format().bitsOf(shift)};
}

// Few targets convert vectors of 64-bit integers.
Real toReal(Bits integer) {
  double shift = roundingShift(integer.format());
  return realFrom(integer + integer.format().bitsOf(shift)) - shift;
}

Real powerOfTwo(Bits exponent) {
  const FloatLayout &format = exponent.format();
  return realFrom((exponent + format.bias) << format.fractionBits());
}

Real scale(Real x, Bits exponent) {
  // The shift need not keep the sign, since powerOfTwo drops the top bits.
  Bits half = exponent >> 1;
  return x * powerOfTwo(half) * powerOfTwo(exponent - half);
}

Decomposed decompose(Real x, double lowest) {
  const FloatLayout &format = x.format();
  Predicate isDenormal = x < format.smallestNormal();
  Real normal = select(isDenormal, x * std::ldexp(1.0, format.precision), x);
  Bits bias =
      selectBits(isDenormal, format.bias + format.precision, format.bias);

  // This makes the exponent field step up at `lowest` and not at 1.
  Bits bits = bitsOf(normal) + (format.bitsOf(1) - format.bitsOf(lowest));
  int64_t fraction = (int64_t{1} << format.fractionBits()) - 1;
  return {realFrom((bits & fraction) + format.bitsOf(lowest)),
          (bits >> format.fractionBits()) - bias};
}

Real flipSign(Real x, Bits sign) {
  return realFrom(bitsOf(x) ^ (sign & x.format().bitsOf(-0.0)));
}

Predicate isFinite(Real x) { return abs(x) < kInfinity; }

Wide wideConstant(const FloatLayout &format, const Table &table) {
  return {format[table][0], format[table][1]};
}

Wide twoSum(Real a, Real b) {
  Real sum = a + b;
  Real fromB = sum - a;
  return {sum, (a - (sum - fromB)) + (b - fromB)};
}

Wide orderedTwoSum(Real larger, Real smaller) {
  Real sum = larger + smaller;
  return {sum, (larger - sum) + smaller};
}

/// Two halves so short that the product of any two is exact.
static Wide halves(Expansion &context, Real x) {
  x = Real(context, x.in(context));
  int64_t unit = int64_t{1} << ((context.format.precision + 1) / 2);
  Real high = realFrom((bitsOf(x) + unit / 2) & -unit);
  return {high, x - high};
}

Wide twoProduct(Real a, Real b) {
  Real product = a * b;
  Expansion &context = *product.context();
  if (context.hardware.hasFma)
    return {product, mulAdd(a, b, -product)};
  Wide x = halves(context, a), y = halves(context, b);
  Real error = mulAdd(x.high, y.high, -product);
  error = mulAdd(x.high, y.low, error);
  error = mulAdd(x.low, y.high, error);
  return {product, mulAdd(x.low, y.low, error)};
}

Wide operator+(Wide a, Wide b) {
  Wide sum = twoSum(a.high, b.high);
  return orderedTwoSum(sum.high, sum.low + a.low + b.low);
}

Wide operator*(Wide a, Real b) {
  Wide product = twoProduct(a.high, b);
  return {product.high, mulAdd(a.low, b, product.low)};
}

Wide operator*(Wide a, Wide b) {
  Wide product = a * b.high;
  return {product.high, mulAdd(a.high, b.low, product.low)};
}

// The residual also makes up for a division that is a few ULP off.
Wide operator/(Real a, Wide b) {
  Real reciprocal = 1.0 / b.high;
  Real quotient = a * reciprocal;
  Wide product = b * quotient;
  return {quotient, ((a - product.high) - product.low) * reciprocal};
}

} // namespace multiramp::expandmath
