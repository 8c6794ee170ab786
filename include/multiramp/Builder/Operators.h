// Each `Op` as an operator or a function.
//
// There is no && or ||, because the right operand would always be evaluated.
// Use & and |, or use `Builder::when` to guard a load or a division.

#ifndef MULTIRAMP_BUILDER_OPERATORS_H
#define MULTIRAMP_BUILDER_OPERATORS_H

#include "multiramp/Builder/Array.h"
#include "multiramp/Builder/Value.h"

#include <utility>

namespace multiramp::inline builder {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define MULTIRAMP_UNARY(name, op)                                              \
  inline Value name(const Value &x) { return builder::apply(Op::op, {x}); }
#define MULTIRAMP_BINARY(name, op)                                             \
  inline Value name(const Value &x, const Value &y) {                          \
    return builder::apply(Op::op, {x, y});                                     \
  }
#define MULTIRAMP_ARITHMETIC(symbol, compound, op)                             \
  MULTIRAMP_BINARY(operator symbol, op)                                        \
  inline void operator compound(Value &x, const Value &y) { x = x symbol y; }  \
  inline void operator compound(Element &&x, const Value &y) {                 \
    Value updated = x symbol y;                                                \
    std::move(x) = updated;                                                    \
  }                                                                            \
  inline void operator compound(const Variable &x, const Value &y) {           \
    x.update(Op::op, y);                                                       \
  }                                                                            \
  void operator compound(Element &, const Value &) = delete;
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
MULTIRAMP_ARITHMETIC(+, +=, Add)
MULTIRAMP_ARITHMETIC(-, -=, Sub)
MULTIRAMP_ARITHMETIC(*, *=, Mul)
MULTIRAMP_ARITHMETIC(/, /=, Div)
MULTIRAMP_ARITHMETIC(%, %=, Rem)
MULTIRAMP_ARITHMETIC(&, &=, And)
MULTIRAMP_ARITHMETIC(|, |=, Or)
MULTIRAMP_ARITHMETIC(^, ^=, Xor)
MULTIRAMP_ARITHMETIC(<<, <<=, Shl)
MULTIRAMP_ARITHMETIC(>>, >>=, Shr)

MULTIRAMP_BINARY(operator==, Eq)
MULTIRAMP_BINARY(operator!=, Ne)
MULTIRAMP_BINARY(operator<, Lt)
MULTIRAMP_BINARY(operator<=, Le)
MULTIRAMP_BINARY(operator>, Gt)
MULTIRAMP_BINARY(operator>=, Ge)

MULTIRAMP_UNARY(operator-, Neg)
MULTIRAMP_UNARY(operator~, Not)
// clang-format on

MULTIRAMP_BINARY(floorDiv, FloorDiv)
MULTIRAMP_BINARY(ceilDiv, CeilDiv)
MULTIRAMP_BINARY(mod, Mod)
MULTIRAMP_BINARY(mulHigh, MulHigh)
MULTIRAMP_BINARY(saturatingAdd, SaturatingAdd)
MULTIRAMP_BINARY(saturatingSub, SaturatingSub)
MULTIRAMP_BINARY(saturatingMul, SaturatingMul)
MULTIRAMP_BINARY(min, Min)
MULTIRAMP_BINARY(max, Max)
MULTIRAMP_BINARY(minNum, MinNum)
MULTIRAMP_BINARY(maxNum, MaxNum)
MULTIRAMP_BINARY(copySign, CopySign)
MULTIRAMP_BINARY(pow, Pow)
MULTIRAMP_BINARY(atan2, Atan2)

MULTIRAMP_UNARY(abs, Abs)
MULTIRAMP_UNARY(countLeadingZeros, CountLeadingZeros)
MULTIRAMP_UNARY(countTrailingZeros, CountTrailingZeros)
MULTIRAMP_UNARY(popCount, PopCount)
MULTIRAMP_UNARY(floor, Floor)
MULTIRAMP_UNARY(ceil, Ceil)
MULTIRAMP_UNARY(trunc, Trunc)
MULTIRAMP_UNARY(round, Round)
MULTIRAMP_UNARY(roundEven, RoundEven)
MULTIRAMP_UNARY(sqrt, Sqrt)
MULTIRAMP_UNARY(rsqrt, Rsqrt)
MULTIRAMP_UNARY(cbrt, Cbrt)
MULTIRAMP_UNARY(exp, Exp)
MULTIRAMP_UNARY(exp2, Exp2)
MULTIRAMP_UNARY(expm1, Expm1)
MULTIRAMP_UNARY(log, Log)
MULTIRAMP_UNARY(log2, Log2)
MULTIRAMP_UNARY(log10, Log10)
MULTIRAMP_UNARY(log1p, Log1p)
MULTIRAMP_UNARY(sin, Sin)
MULTIRAMP_UNARY(cos, Cos)
MULTIRAMP_UNARY(tan, Tan)
MULTIRAMP_UNARY(asin, Asin)
MULTIRAMP_UNARY(acos, Acos)
MULTIRAMP_UNARY(atan, Atan)
MULTIRAMP_UNARY(sinh, Sinh)
MULTIRAMP_UNARY(cosh, Cosh)
MULTIRAMP_UNARY(tanh, Tanh)
MULTIRAMP_UNARY(asinh, Asinh)
MULTIRAMP_UNARY(acosh, Acosh)
MULTIRAMP_UNARY(atanh, Atanh)
MULTIRAMP_UNARY(erf, Erf)
MULTIRAMP_UNARY(erfc, Erfc)
MULTIRAMP_UNARY(isNaN, IsNaN)
MULTIRAMP_UNARY(isInf, IsInf)
MULTIRAMP_UNARY(isFinite, IsFinite)
MULTIRAMP_UNARY(isNormal, IsNormal)

#undef MULTIRAMP_ARITHMETIC
#undef MULTIRAMP_BINARY
#undef MULTIRAMP_UNARY

/// Whether `x` is false or zero.
inline Value operator!(const Value &x) { return ~cast<bool>(x); }

inline Value select(const Value &condition, const Value &ifTrue,
                    const Value &ifFalse) {
  return builder::apply(Op::Select, {condition, ifTrue, ifFalse});
}
inline Value clamp(const Value &x, const Value &low, const Value &high) {
  return builder::apply(Op::Clamp, {x, low, high});
}
inline Value fma(const Value &x, const Value &y, const Value &addend) {
  return builder::apply(Op::Fma, {x, y, addend});
}

} // namespace multiramp::inline builder

#endif // MULTIRAMP_BUILDER_OPERATORS_H
