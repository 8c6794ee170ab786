// The types and operations of the Builder. The C API has the same numbers, so
// new ones go at the end.

#ifndef MULTIRAMP_BUILDER_OPS_H
#define MULTIRAMP_BUILDER_OPS_H

#include "multiramp/ElementType.h"
#include "multiramp/FloatMode.h"

#include <cstdint>
#include <string_view>
#include <type_traits>

// Every name of the Builder is also visible in `multiramp`. The inner namespace
// distinguishes these names from MLIR's, or from your own, when both are in
// scope.
namespace multiramp::inline builder {

/// An `ElementType` with a signedness, which selects the signed or the unsigned
/// form of each operation. `Index` is the signed 64-bit type of loop counters
/// and sizes.
enum class ScalarType : uint8_t {
  Bool,
  I8,
  I16,
  I32,
  I64,
  U8,
  U16,
  U32,
  U64,
  Index,
  F16,
  BF16,
  F32,
  F64,
};

template <typename T>
constexpr ScalarType scalarTypeOf() {
  using enum ScalarType;
  if constexpr (std::is_same_v<T, bool>)
    return Bool;
  else if constexpr (std::is_same_v<T, float>)
    return F32;
  else if constexpr (std::is_same_v<T, double>)
    return F64;
  else {
    static_assert(std::is_integral_v<T> && sizeof(T) <= 8, "no scalar type");
    constexpr ScalarType types[2][4] = {{U8, U16, U32, U64},
                                        {I8, I16, I32, I64}};
    return types[std::is_signed_v<T>][sizeof(T) == 8 ? 3 : sizeof(T) / 2];
  }
}

/// The element type in which `type` is stored, and which a call therefore
/// passes.
ElementType storageOf(ScalarType type);
/// Returns a name such as "u8", "index" or "f32".
std::string_view nameOf(ScalarType type);

/// All operands of an operation have the same type, except for the condition of
/// `Select` and an integer exponent of `Pow`. Integer arithmetic wraps.
enum class Op : uint8_t {
  Neg,
  Abs,
  /// The logical negation of a bool, or the bitwise complement of an integer.
  Not,
  Add,
  Sub,
  Mul,
  /// Integer division rounds toward zero, as in C.
  Div,
  /// Has the sign of the dividend, as C's `%` and `fmod` do.
  Rem,
  FloorDiv,
  CeilDiv,
  /// The remainder of `FloorDiv`, which has the sign of the divisor.
  Mod,
  /// The upper half of the full product of integers.
  MulHigh,
  /// These two propagate a NaN.
  Min,
  Max,
  /// These two ignore a NaN.
  MinNum,
  MaxNum,
  And,
  Or,
  Xor,
  Shl,
  Shr,
  CountLeadingZeros,
  CountTrailingZeros,
  PopCount,
  /// If an operand is NaN, `Ne` is the only comparison that is true.
  Eq,
  Ne,
  Lt,
  Le,
  Gt,
  Ge,
  /// Takes (condition, ifTrue, ifFalse). Both alternatives are always
  /// evaluated.
  Select,
  /// Takes (x, low, high).
  Clamp,
  /// Returns the second operand. As an atomic operation, it is an exchange.
  Assign,
  Fma,
  CopySign,
  Floor,
  Ceil,
  Trunc,
  Round,
  RoundEven,
  Sqrt,
  Rsqrt,
  Cbrt,
  Pow,
  Exp,
  Exp2,
  Expm1,
  Log,
  Log2,
  Log10,
  Log1p,
  Sin,
  Cos,
  Tan,
  Asin,
  Acos,
  Atan,
  Atan2,
  Sinh,
  Cosh,
  Tanh,
  Asinh,
  Acosh,
  Atanh,
  Erf,
  Erfc,
  IsNaN,
  IsInf,
  IsFinite,
  IsNormal,
  /// These three give the nearest integer that the type holds, and never wrap.
  SaturatingAdd,
  SaturatingSub,
  SaturatingMul,
};

/// Returns a name such as "add", "floorDiv" or "exp". The name is empty for a
/// value past the last operation.
std::string_view nameOf(Op op);

/// The queries that a work-item of a hand-scheduled kernel can make. Those up
/// to `GlobalSize` take an axis.
enum class Query : uint8_t {
  LocalId,
  GroupId,
  GlobalId,
  GroupSize,
  GroupCount,
  GlobalSize,
  LaneId,
  SubgroupId,
  SubgroupSize,
  SubgroupCount,
  /// The number of work-items in this sub-group, which is below the width if
  /// the sub-group is partial.
  SubgroupItems,
};

enum class Barrier : uint8_t { Group, Subgroup };

/// Which lane a shuffle reads: lane n, or this lane's id xor, minus or plus n.
enum class Shuffle : uint8_t { Lane, Xor, Up, Down };

} // namespace multiramp::inline builder

#endif // MULTIRAMP_BUILDER_OPS_H
