#include "lib/Interpreter/Execute/Numbers.h"

#include <cmath>

namespace multiramp::interp {

double fusedMultiplyAdd(NumberType type, double a, double b, double c) {
  if (type.format == NumberFormat::F64)
    return std::fma(a, b, c);
  double product = a * b; // Exact, for the narrower formats.
  double sum = product + c;
  if (!std::isfinite(sum))
    return sum;
  // Round to odd: an inexact sum ends in a 1 bit, so it never looks like a tie
  // to the second rounding.
  double addend = sum - product;
  double error = (product - (sum - addend)) + (c - addend);
  if (error == 0 || (std::bit_cast<uint64_t>(sum) & 1) != 0)
    return sum;
  return std::nextafter(sum, error > 0 ? HUGE_VAL : -HUGE_VAL);
}

} // namespace multiramp::interp
