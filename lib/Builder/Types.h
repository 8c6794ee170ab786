// The Builder's types, and its literals in them.

#ifndef MULTIRAMP_LIB_BUILDER_TYPES_H
#define MULTIRAMP_LIB_BUILDER_TYPES_H

#include "multiramp/Builder/Ops.h"
#include "multiramp/Result.h"

#include <string>

#include <bit>

namespace multiramp::recording {

constexpr bool holdsFloat(ScalarType type) { return type >= ScalarType::F16; }
constexpr bool holdsInteger(ScalarType type) {
  return type != ScalarType::Bool && !holdsFloat(type);
}
constexpr bool isSignedInteger(ScalarType type) {
  return (type >= ScalarType::I8 && type <= ScalarType::I64) ||
         type == ScalarType::Index;
}
unsigned widthOf(ScalarType type);

/// `width` is 8, 16, 32 or 64.
constexpr ScalarType integerOfWidth(unsigned width, bool isSigned) {
  auto narrowest = static_cast<int>(isSigned ? ScalarType::I8 : ScalarType::U8);
  return static_cast<ScalarType>(narrowest + std::countr_zero(width / 8));
}
/// The type's name in MLIR.
std::string_view spell(ScalarType type);

/// Refuses a number that names no type, as one from C may.
Result<void> checkType(ScalarType type);

/// A number of a C++ type: the bits of a `double`, or an integer extended
/// to 64.
struct Literal {
  ScalarType type;
  uint64_t bits;
};

/// The bits of `literal` as a `type`. Only a float may be rounded, and neither
/// to infinity nor to zero.
Result<uint64_t> encodeLiteral(Literal literal, ScalarType type);

/// As an operand of `arith.constant`.
std::string spellConstant(ScalarType type, uint64_t bits);

} // namespace multiramp::recording

#endif // MULTIRAMP_LIB_BUILDER_TYPES_H
