#include "lib/Support/Numbers.h"

#include <algorithm>
#include <cmath>

namespace multiramp {

namespace {
/// A 16-bit float: a sign, then an exponent, then `fractionBits`.
struct HalfFormat {
  explicit HalfFormat(ElementType type)
      : fractionBits(type == ElementType::F16 ? 10 : 7),
        minExponent(type == ElementType::F16 ? -14 : -126),
        infinity(0x7fff >> fractionBits << fractionBits) {}

  static constexpr uint64_t kSign = 0x8000;
  int fractionBits;
  int minExponent;
  uint64_t infinity;
};
} // namespace

static double decodeHalf(HalfFormat format, uint64_t magnitude) {
  if (magnitude >= format.infinity)
    return magnitude == format.infinity ? INFINITY : NAN;
  // Denormals continue the smallest binade downwards.
  int binade = std::max<int>(magnitude >> format.fractionBits, 1) - 1;
  uint64_t steps = magnitude - (uint64_t(binade) << format.fractionBits);
  return std::ldexp(static_cast<double>(steps),
                    format.minExponent + binade - format.fractionBits);
}

static uint64_t encodeHalf(HalfFormat format, double magnitude) {
  if (std::isnan(magnitude))
    return format.infinity | uint64_t{1} << (format.fractionBits - 1);
  if (std::isinf(magnitude))
    return format.infinity;
  int exponent = std::max(std::ilogb(magnitude), format.minExponent);
  auto steps = static_cast<uint64_t>(
      std::nearbyint(std::ldexp(magnitude, format.fractionBits - exponent)));
  // Rounding up into the next binade carries into the exponent by itself.
  uint64_t binade = exponent - format.minExponent;
  return std::min((binade << format.fractionBits) + steps, format.infinity);
}

double decodeFloat(ElementType type, uint64_t bits) {
  if (type == ElementType::F64)
    return std::bit_cast<double>(bits);
  if (type == ElementType::F32)
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  double magnitude = decodeHalf(HalfFormat(type), bits & 0x7fff);
  return bits & HalfFormat::kSign ? -magnitude : magnitude;
}

uint64_t encodeFloat(ElementType type, double value) {
  if (type == ElementType::F64)
    return std::bit_cast<uint64_t>(value);
  if (type == ElementType::F32)
    return std::bit_cast<uint32_t>(static_cast<float>(value));
  return encodeHalf(HalfFormat(type), std::fabs(value)) |
         (std::signbit(value) ? HalfFormat::kSign : 0);
}

uint64_t encodeIntegerAsFloat(ElementType type, uint64_t bits, bool isSigned) {
  bool isNegative = isSigned && static_cast<int64_t>(bits) < 0;
  uint64_t magnitude = isNegative ? -bits : bits;
  // The bits that a double would round away become one sticky bit, so that only
  // the conversion to the narrower type rounds.
  constexpr uint64_t lost = (1 << 11) - 1;
  if (type != ElementType::F64 && magnitude >> 53 && magnitude & lost)
    magnitude = (magnitude & ~lost) | (lost + 1);
  auto value = static_cast<double>(magnitude);
  return encodeFloat(type, isNegative ? -value : value);
}

std::string describeType(ElementType type, Sign sign) {
  std::string prefix = sign == Sign::Signed     ? "signed "
                       : sign == Sign::Unsigned ? "unsigned "
                                                : "";
  return prefix.append(toString(type));
}

std::optional<uint64_t> fitInteger(ElementType type, uint64_t bits,
                                   bool isSigned, Sign sign) {
  auto value = static_cast<int64_t>(bits);
  bool isNegative = isSigned && value < 0;
  if (isFloat(type)) {
    uint64_t rounded = encodeIntegerAsFloat(type, bits, isSigned);
    double magnitude = std::fabs(decodeFloat(type, rounded));
    if (magnitude < 0x1p64 &&
        static_cast<uint64_t>(magnitude) == (isNegative ? -bits : bits))
      return rounded;
  } else if (isNegative
                 ? sign != Sign::Unsigned && signExtend(type, bits) == value
                 : truncateBits(type, bits) == bits &&
                       (sign != Sign::Signed || signExtend(type, bits) >= 0)) {
    return truncateBits(type, bits);
  }
  return std::nullopt;
}

std::optional<uint64_t> fitFloat(ElementType type, double value) {
  uint64_t bits = encodeFloat(type, value);
  if (std::isfinite(value) && std::isinf(decodeFloat(type, bits)))
    return std::nullopt;
  return bits;
}

} // namespace multiramp
