// Numbers of any element type, held as their bits, zero-extended to 64.

#ifndef MULTIRAMP_LIB_SUPPORT_NUMBERS_H
#define MULTIRAMP_LIB_SUPPORT_NUMBERS_H

#include "multiramp/ElementType.h"

#include <bit>
#include <cstdint>
#include <optional>
#include <string>

namespace multiramp {

// The bits of a number are also its bytes in memory and in artifacts.
static_assert(std::endian::native == std::endian::little);

constexpr bool isValid(ElementType type) { return type <= ElementType::F64; }

/// Only the integers of more than one bit can have a sign.
constexpr bool takesSign(ElementType type) {
  return type != ElementType::I1 && !isFloat(type);
}
constexpr bool isValid(ElementType type, Sign sign) {
  return isValid(type) && (sign == Sign::Unstated ||
                           (sign <= Sign::Unsigned && takesSign(type)));
}
constexpr bool signsAgree(Sign a, Sign b) {
  return a == b || a == Sign::Unstated || b == Sign::Unstated;
}
/// For messages, as in "i32" or "unsigned i32".
std::string describeType(ElementType type, Sign sign);

constexpr unsigned bitWidth(ElementType type) {
  return type == ElementType::I1 ? 1 : 8 * byteSize(type);
}

constexpr uint64_t truncateBits(ElementType type, uint64_t bits) {
  return bits & (~uint64_t{0} >> (64 - bitWidth(type)));
}

constexpr int64_t signExtend(ElementType type, uint64_t bits) {
  unsigned unused = 64 - bitWidth(type);
  return static_cast<int64_t>(bits << unused) >> unused;
}

/// The exact value of a float of `type`.
double decodeFloat(ElementType type, uint64_t bits);

/// The nearest float of `type`, with ties to even.
uint64_t encodeFloat(ElementType type, double value);

/// The float of `type` nearest to an integer, rounded once.
uint64_t encodeIntegerAsFloat(ElementType type, uint64_t bits, bool isSigned);

/// An integer as a `type`, if that holds it exactly. An integer type that
/// states no `sign` takes both its signed and its unsigned range.
std::optional<uint64_t> fitInteger(ElementType type, uint64_t bits,
                                   bool isSigned, Sign sign = Sign::Unstated);

/// As `encodeFloat`, unless that rounds a finite `value` to infinity.
std::optional<uint64_t> fitFloat(ElementType type, double value);

/// `value` must not be negative, nor the result overflow.
constexpr int64_t roundUp(int64_t value, int64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

} // namespace multiramp

#endif // MULTIRAMP_LIB_SUPPORT_NUMBERS_H
