// The types and operations of the Builder. The C API has the same numbers, so
// new ones go at the end.

#ifndef MULTIRAMP_BUILDER_OPS_H
#define MULTIRAMP_BUILDER_OPS_H

#include "multiramp/ElementType.h"

#include <cstdint>
#include <string_view>
#include <type_traits>

// Every name of the Builder is also in `multiramp`. The inner namespace tells
// them from MLIR's, or from your own, where both are in scope.
namespace multiramp::inline builder {

/// An `ElementType` with a sign, which picks the signed or the unsigned form of
/// each operation. `Index` is the signed 64-bit type of loop counters and
/// sizes.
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

/// How `type` is stored, and so what a call passes for it.
ElementType storageOf(ScalarType type);
/// "u8", "index", "f32" and so on.
std::string_view nameOf(ScalarType type);

/// What float operations may do to their rounding. NaN, infinities and the sign
/// of zero are kept in every mode.
enum class FloatMode : uint8_t {
  /// Every operation rounds, in the order written.
  Exact,
  /// A multiply and an add may fuse.
  Contract,
  /// Sums and products may be reordered.
  Reassociate,
  /// Both.
  Fast,
};

/// The operands of one operation have one type, but for the condition of
/// `Select` and an integer exponent of `Pow`. Integers wrap.
enum class Op : uint8_t {
  Neg,
  Abs,
  /// Of a bool, or of each bit.
  Not,
  Add,
  Sub,
  Mul,
  /// Of integers, it rounds toward zero, as in C.
  Div,
  /// Has the sign of the dividend, as C's `%` and `fmod` do.
  Rem,
  FloorDiv,
  CeilDiv,
  /// The remainder of `FloorDiv`, which has the sign of the divisor.
  Mod,
  /// The upper half of the full product of integers.
  MulHigh,
  /// These two pass a NaN on.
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
  /// Of the comparisons, only `Ne` is true of a NaN.
  Eq,
  Ne,
  Lt,
  Le,
  Gt,
  Ge,
  /// (condition, ifTrue, ifFalse). Both sides have been computed.
  Select,
  /// (x, low, high)
  Clamp,
  /// The second operand. As an atomic, it exchanges.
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
};

/// "add", "floorDiv", "exp" and so on; empty past the last operation.
std::string_view nameOf(Op op);

/// What a work-item of a hand-scheduled kernel can ask. Those up to
/// `GlobalSize` have an axis.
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
  /// The size of this sub-group, which is less in a partial one.
  SubgroupItems,
};

enum class Barrier : uint8_t { Group, Subgroup };

/// The lane that a shuffle reads: n, or the own one xor, minus or plus n.
enum class Shuffle : uint8_t { Lane, Xor, Up, Down };

} // namespace multiramp::inline builder

#endif // MULTIRAMP_BUILDER_OPS_H
