// Element types, and the conversions between a lane's bits and a number.

#ifndef MULTIRAMP_LIB_INTERPRETER_EXECUTE_NUMBERS_H
#define MULTIRAMP_LIB_INTERPRETER_EXECUTE_NUMBERS_H

#include "lib/Support/Numbers.h"

#include <bit>
#include <cstdint>

namespace multiramp::interp {

enum class NumberFormat : uint8_t { Integer, Index, F16, BF16, F32, F64 };

struct NumberType {
  NumberFormat format = NumberFormat::Index;
  uint8_t width = 64;

  bool isFloat() const { return format >= NumberFormat::F16; }
  ElementType floatType() const {
    using enum ElementType;
    constexpr ElementType types[] = {I64, Index, F16, BF16, F32, F64};
    return types[static_cast<size_t>(format)];
  }
  /// As LLVM lays it out in an array.
  unsigned bytes() const { return std::bit_ceil((width + 7U) / 8U); }

  /// The low `width` bits, sign-extended: the form that lanes hold.
  int64_t wrap(uint64_t bits) const {
    return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
  }
  uint64_t asUnsigned(int64_t bits) const {
    return static_cast<uint64_t>(bits) & (UINT64_MAX >> (64 - width));
  }
  int64_t signBit() const { return INT64_MIN >> (64 - width); }
};

inline constexpr NumberType kIndex = {};
inline constexpr NumberType kBoolean = {NumberFormat::Integer, 1};

/// Exact: a double holds every value of every format.
inline double toDouble(NumberType type, int64_t bits) {
  if (type.format == NumberFormat::F32)
    return std::bit_cast<float>(static_cast<int32_t>(bits));
  if (type.format == NumberFormat::F64)
    return std::bit_cast<double>(bits);
  return decodeFloat(type.floatType(), type.asUnsigned(bits));
}

/// Rounds to nearest, ties to even. A double has more than twice the digits of
/// the narrower formats, so `+ - * /` and the square root, when done in double
/// and rounded again, give the correctly rounded result.
inline int64_t fromDouble(NumberType type, double value) {
  if (type.format == NumberFormat::F32)
    return std::bit_cast<int32_t>(static_cast<float>(value));
  if (type.format == NumberFormat::F64)
    return std::bit_cast<int64_t>(value);
  return type.wrap(encodeFloat(type.floatType(), value));
}

/// A double that `fromDouble` turns into `a * b + c`, rounded once.
double fusedMultiplyAdd(NumberType type, double a, double b, double c);

} // namespace multiramp::interp

#endif // MULTIRAMP_LIB_INTERPRETER_EXECUTE_NUMBERS_H
