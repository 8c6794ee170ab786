#include "lib/Interpreter/Machine/Numbers.h"

#include <algorithm>
#include <cmath>

namespace multiramp::interp {
namespace {

/// The fields of a 16-bit float.
struct HalfLayout {
  explicit HalfLayout(Format format)
      : fractionBits(format == Format::F16 ? 10 : 7),
        bias(format == Format::F16 ? 15 : 127),
        infinity(((2 * bias) + 1) << fractionBits) {}

  int fractionBits;
  int bias;
  int infinity;
};

double widenMagnitude(HalfLayout layout, int magnitude) {
  if (magnitude >= layout.infinity)
    return magnitude == layout.infinity ? INFINITY : NAN;
  int exponent = std::max(magnitude >> layout.fractionBits, 1);
  int units = magnitude - ((exponent - 1) << layout.fractionBits);
  return std::ldexp(units, exponent - layout.bias - layout.fractionBits);
}

int roundMagnitude(HalfLayout layout, double magnitude) {
  if (std::isnan(magnitude))
    return layout.infinity | (1 << (layout.fractionBits - 1));
  int exponent = std::max(std::ilogb(magnitude), 1 - layout.bias);
  if (exponent > layout.bias)
    return layout.infinity;
  // The units include the hidden bit, so rounding up carries into the
  // exponent, and from the greatest exponent into infinity.
  double units =
      std::nearbyint(std::ldexp(magnitude, layout.fractionBits - exponent));
  return ((exponent + layout.bias - 1) << layout.fractionBits) +
         static_cast<int>(units);
}

} // namespace

double widenHalf(Format format, int64_t bits) {
  double magnitude =
      widenMagnitude(HalfLayout(format), static_cast<int>(bits & 0x7FFF));
  return bits < 0 ? -magnitude : magnitude;
}

int64_t roundToHalf(Format format, double value) {
  int magnitude = roundMagnitude(HalfLayout(format), std::fabs(value));
  return std::signbit(value) ? magnitude - 0x8000 : magnitude;
}

// Both functions round to odd: an inexact double ends in a 1 bit, so it never
// looks like a tie to the second rounding.

double fusedMultiplyAdd(Element type, double a, double b, double c) {
  if (type.format == Format::F64)
    return std::fma(a, b, c);
  double product = a * b; // Exact, for the narrower formats.
  double sum = product + c;
  if (!std::isfinite(sum))
    return sum;
  double addend = sum - product;
  double error = (product - (sum - addend)) + (c - addend);
  if (error == 0 || (std::bit_cast<uint64_t>(sum) & 1) != 0)
    return sum;
  return std::nextafter(sum, error > 0 ? HUGE_VAL : -HUGE_VAL);
}

double fromMagnitude(Element type, uint64_t magnitude) {
  constexpr uint64_t kLowBits = 0x7FF;
  if (type.format != Format::F64 && (magnitude >> 53) != 0 &&
      (magnitude & kLowBits) != 0)
    magnitude = (magnitude & ~kLowBits) | (kLowBits + 1);
  return static_cast<double>(magnitude);
}

} // namespace multiramp::interp
