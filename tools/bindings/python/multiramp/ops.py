"""The Builder's operations that are no operators. One operand must be traced."""

from typing import Protocol

from multiramp._native import Op
from multiramp._traced import Operand, Value, apply


class _Unary(Protocol):
    def __call__(self, x: Operand, /) -> Value: ...


class _Binary(Protocol):
    def __call__(self, x: Operand, y: Operand, /) -> Value: ...


def _unary(op: Op, doc: str) -> _Unary:
    def function(x: Operand, /) -> Value:
        return apply(op, x)

    function.__doc__ = doc
    return function


def _binary(op: Op, doc: str) -> _Binary:
    def function(x: Operand, y: Operand, /) -> Value:
        return apply(op, x, y)

    function.__doc__ = doc
    return function


def select(condition: Operand, if_true: Operand, if_false: Operand) -> Value:
    """One of two values, which are both computed."""
    return apply(Op.SELECT, condition, if_true, if_false)


def clamp(x: Operand, low: Operand, high: Operand) -> Value:
    """`minimum(maximum(x, low), high)`."""
    return apply(Op.CLAMP, x, low, high)


def fma(x: Operand, y: Operand, addend: Operand) -> Value:
    """`x * y + addend`, rounded once."""
    return apply(Op.FMA, x, y, addend)


div = _binary(Op.DIV, "The quotient. That of integers rounds toward zero, as in C.")
rem = _binary(
    Op.REM, "The remainder with the dividend's sign, as C's `%` and `fmod` give."
)
ceil_div = _binary(Op.CEIL_DIV, "The quotient of integers, rounded up.")
mul_high = _binary(Op.MUL_HIGH, "The upper half of the full product of integers.")
saturating_add = _binary(
    Op.SATURATING_ADD, "The nearest integer to the sum that the type holds."
)
saturating_sub = _binary(
    Op.SATURATING_SUB, "The nearest integer to the difference that the type holds."
)
saturating_mul = _binary(
    Op.SATURATING_MUL, "The nearest integer to the product that the type holds."
)
minimum = _binary(Op.MIN, "The lesser. It propagates a NaN.")
maximum = _binary(Op.MAX, "The greater. It propagates a NaN.")
min_num = _binary(Op.MIN_NUM, "The lesser of two floats. It ignores a NaN.")
max_num = _binary(Op.MAX_NUM, "The greater of two floats. It ignores a NaN.")
copy_sign = _binary(Op.COPY_SIGN, "The magnitude of `x` with the sign of `y`.")
atan2 = _binary(Op.ATAN2, "The arc tangent of `x / y`, in the quadrant of both signs.")
count_leading_zeros = _unary(
    Op.COUNT_LEADING_ZEROS, "The number of zero bits above the highest one."
)
count_trailing_zeros = _unary(
    Op.COUNT_TRAILING_ZEROS, "The number of zero bits below the lowest one."
)
pop_count = _unary(Op.POP_COUNT, "The number of bits that are one.")
floor = _unary(Op.FLOOR, "Rounds a float down.")
ceil = _unary(Op.CEIL, "Rounds a float up.")
trunc = _unary(Op.TRUNC, "Rounds a float toward zero.")
round = _unary(
    Op.ROUND, "Rounds a float to the nearest integer, and a tie away from zero."
)
round_even = _unary(
    Op.ROUND_EVEN, "Rounds a float to the nearest integer, and a tie to the even one."
)
rsqrt = _unary(Op.RSQRT, "`1 / sqrt(x)`.")
sqrt = _unary(Op.SQRT, "As C's `sqrt`.")
cbrt = _unary(Op.CBRT, "As C's `cbrt`.")
exp = _unary(Op.EXP, "As C's `exp`.")
exp2 = _unary(Op.EXP2, "As C's `exp2`.")
expm1 = _unary(Op.EXPM1, "As C's `expm1`.")
log = _unary(Op.LOG, "As C's `log`.")
log2 = _unary(Op.LOG2, "As C's `log2`.")
log10 = _unary(Op.LOG10, "As C's `log10`.")
log1p = _unary(Op.LOG1P, "As C's `log1p`.")
sin = _unary(Op.SIN, "As C's `sin`.")
cos = _unary(Op.COS, "As C's `cos`.")
tan = _unary(Op.TAN, "As C's `tan`.")
asin = _unary(Op.ASIN, "As C's `asin`.")
acos = _unary(Op.ACOS, "As C's `acos`.")
atan = _unary(Op.ATAN, "As C's `atan`.")
sinh = _unary(Op.SINH, "As C's `sinh`.")
cosh = _unary(Op.COSH, "As C's `cosh`.")
tanh = _unary(Op.TANH, "As C's `tanh`.")
asinh = _unary(Op.ASINH, "As C's `asinh`.")
acosh = _unary(Op.ACOSH, "As C's `acosh`.")
atanh = _unary(Op.ATANH, "As C's `atanh`.")
erf = _unary(Op.ERF, "As C's `erf`.")
erfc = _unary(Op.ERFC, "As C's `erfc`.")
is_nan = _unary(Op.IS_NAN, "Whether a float is NaN.")
is_inf = _unary(Op.IS_INF, "Whether a float is infinite.")
is_finite = _unary(Op.IS_FINITE, "Whether a float is neither infinite nor NaN.")
is_normal = _unary(
    Op.IS_NORMAL, "Whether a float is finite, and neither zero nor denormal."
)
