"""NumPy's functions of scalars. NumPy itself chooses the types of each."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from multiramp._jit import arithmetic
from multiramp._jit.context import Context
from multiramp._jit.conversions import convert
from multiramp._jit.graph import Node
from multiramp._jit.joins import cast, make_number
from multiramp._jit.kinds import (
    BOOL,
    FLOAT16,
    FLOAT32,
    NUMPY_BOOL,
    NUMPY_KINDS,
    Kind,
)
from multiramp._jit.values import Number
from multiramp._native import Op, ScalarType

# It takes the context, the operands' kind and the operands.
Rule = Callable[..., Node]

COMPARISONS: dict[np.ufunc, Op] = {
    np.equal: Op.EQ,
    np.not_equal: Op.NE,
    np.less: Op.LT,
    np.less_equal: Op.LE,
    np.greater: Op.GT,
    np.greater_equal: Op.GE,
}
FLOAT_FUNCTIONS: dict[np.ufunc, Op] = {
    np.sqrt: Op.SQRT,
    np.cbrt: Op.CBRT,
    np.exp: Op.EXP,
    np.exp2: Op.EXP2,
    np.expm1: Op.EXPM1,
    np.log: Op.LOG,
    np.log2: Op.LOG2,
    np.log10: Op.LOG10,
    np.log1p: Op.LOG1P,
    np.sin: Op.SIN,
    np.cos: Op.COS,
    np.tan: Op.TAN,
    np.arcsin: Op.ASIN,
    np.arccos: Op.ACOS,
    np.arctan: Op.ATAN,
    np.arctan2: Op.ATAN2,
    np.sinh: Op.SINH,
    np.cosh: Op.COSH,
    np.tanh: Op.TANH,
    np.arcsinh: Op.ASINH,
    np.arccosh: Op.ACOSH,
    np.arctanh: Op.ATANH,
    np.fabs: Op.ABS,
    np.copysign: Op.COPY_SIGN,
    np.rint: Op.ROUND_EVEN,
    np.true_divide: Op.DIV,
}


def _by_kind(on_bools: Op | None, on_integers: Op | None, on_floats: Op | None) -> Rule:
    """None stands for the identity."""

    def rule(c: Context, kind: Kind, *operands: Node) -> Node:
        op = on_bools if kind.is_bool else on_floats if kind.is_float else on_integers
        if op in (Op.ADD, Op.SUB, Op.MUL):
            return arithmetic.relaxed(c, op, *operands)
        return c.graph.apply(op, *operands) if op else operands[0]

    return rule


def _always(op: Op) -> Rule:
    return _by_kind(op, op, op)


def _classify(op: Op, of_integers: bool) -> Rule:
    def rule(c: Context, kind: Kind, x: Node) -> Node:
        if kind.is_float:
            return c.graph.apply(op, x)
        return c.graph.constant(ScalarType.BOOL, of_integers)

    return rule


def _logical(op: Op) -> Rule:
    def rule(c: Context, _: Kind, *operands: Node) -> Node:
        return c.graph.apply(op, *(c.graph.cast(x, ScalarType.BOOL) for x in operands))

    return rule


def _divide_integers(c: Context, kind: Kind, op: Op, x: Node, y: Node) -> Node:
    """A divisor of zero gives zero, and the least integer over -1 wraps."""
    graph = c.graph
    if y.data is not None and y.is_constant(y.data) and y.data > 0:
        return graph.apply(op, x, y)
    is_zero = is_special = graph.apply(Op.EQ, y, 0)
    if not kind.is_unsigned:
        is_special = graph.apply(Op.OR, is_zero, graph.apply(Op.EQ, y, -1))
    result = graph.apply(op, x, graph.select(is_special, 1, y))
    if op is not Op.FLOOR_DIV:
        return result
    result = graph.select(is_special, graph.apply(Op.NEG, x), result)
    return graph.select(is_zero, 0, result)


def _floor_divide(c: Context, kind: Kind, x: Node, y: Node) -> Node:
    if kind.is_float:
        return arithmetic.divide_floats(c.graph, x, y)[0]
    return _divide_integers(c, kind, Op.FLOOR_DIV, x, y)


def _remainder(c: Context, kind: Kind, x: Node, y: Node) -> Node:
    if kind.is_float:
        return arithmetic.divide_floats(c.graph, x, y)[1]
    return _divide_integers(c, kind, Op.MOD, x, y)


def _fmod(c: Context, kind: Kind, x: Node, y: Node) -> Node:
    if kind.is_float:
        return c.graph.apply(Op.REM, x, y)
    return _divide_integers(c, kind, Op.REM, x, y)


def _power(c: Context, kind: Kind, x: Node, y: Node) -> Node:
    graph = c.graph
    if y.is_constant(2):
        return arithmetic.relaxed(c, Op.MUL, x, x)
    if kind.is_float:
        return graph.apply(Op.POW, x, y)
    x, y = graph.cast(x, ScalarType.I64), graph.cast(y, ScalarType.I64)
    message = "a power of NumPy's integers needs an exponent from 0 to 2**63 - 1"
    c.require(graph.apply(Op.GE, y, 0), message)
    return graph.cast(graph.apply(Op.POW, x, y), kind.type)


def _square(c: Context, _: Kind, x: Node) -> Node:
    return arithmetic.relaxed(c, Op.MUL, x, x)


def _sign(c: Context, kind: Kind, x: Node) -> Node:
    graph = c.graph
    sign = graph.select(graph.apply(Op.EQ, x, 0), 0, x)
    sign = graph.select(graph.apply(Op.GT, x, 0), 1, sign)
    return (
        sign if kind.is_unsigned else graph.select(graph.apply(Op.LT, x, 0), -1, sign)
    )


def _scale(numerator: float, denominator: float) -> Rule:
    def rule(c: Context, kind: Kind, x: Node) -> Node:
        return c.graph.apply(Op.MUL, x, kind.cls(numerator) / kind.cls(denominator))

    return rule


RULES: dict[np.ufunc, Rule] = {
    **{ufunc: _always(op) for ufunc, op in (FLOAT_FUNCTIONS | COMPARISONS).items()},
    np.add: _by_kind(Op.OR, Op.ADD, Op.ADD),
    np.subtract: _always(Op.SUB),
    np.multiply: _by_kind(Op.AND, Op.MUL, Op.MUL),
    np.floor_divide: _floor_divide,
    np.remainder: _remainder,
    np.fmod: _fmod,
    np.power: _power,
    np.square: _square,
    np.negative: _always(Op.NEG),
    np.positive: _by_kind(None, None, None),
    np.absolute: _by_kind(None, Op.ABS, Op.ABS),
    np.sign: _sign,
    np.invert: _always(Op.NOT),
    np.bitwise_and: _always(Op.AND),
    np.bitwise_or: _always(Op.OR),
    np.bitwise_xor: _always(Op.XOR),
    np.left_shift: _always(Op.SHL),
    np.right_shift: _always(Op.SHR),
    np.minimum: _by_kind(Op.AND, Op.MIN, Op.MIN),
    np.maximum: _by_kind(Op.OR, Op.MAX, Op.MAX),
    np.fmin: _by_kind(Op.AND, Op.MIN, Op.MIN_NUM),
    np.fmax: _by_kind(Op.OR, Op.MAX, Op.MAX_NUM),
    np.floor: _by_kind(None, None, Op.FLOOR),
    np.ceil: _by_kind(None, None, Op.CEIL),
    np.trunc: _by_kind(None, None, Op.TRUNC),
    np.isnan: _classify(Op.IS_NAN, False),
    np.isinf: _classify(Op.IS_INF, False),
    np.isfinite: _classify(Op.IS_FINITE, True),
    np.logical_and: _logical(Op.AND),
    np.logical_or: _logical(Op.OR),
    np.logical_xor: _logical(Op.XOR),
    np.logical_not: _logical(Op.NOT),
    np.hypot: lambda c, _, x, y: arithmetic.hypot(c.graph, x, y),
    np.radians: _scale(math.pi, 180),
    np.deg2rad: _scale(math.pi, 180),
    np.degrees: _scale(180, math.pi),
    np.rad2deg: _scale(180, math.pi),
}


def _resolve(c: Context, ufunc: np.ufunc, operands: Sequence[Number]) -> list[Kind]:
    """The kinds of the operands after promotion, and then that of the result."""
    # NumPy takes Python's `int` and `float` as weak types, but not its `bool`.
    given = [
        x.kind.cls if x.kind.is_python and x.kind is not BOOL else x.kind.dtype
        for x in operands
    ]
    try:
        return [NUMPY_KINDS[dtype] for dtype in ufunc.resolve_dtypes((*given, None))]
    except TypeError:
        kinds = " and ".join(str(x.kind) for x in operands)
        c.refuse(f"NumPy has no `{ufunc.__name__}` of {kinds}")


def apply_ufunc(c: Context, ufunc: np.ufunc, *operands: Number) -> Number:
    if ufunc in COMPARISONS and not any(x.kind.is_float for x in operands):
        x, y = operands
        return arithmetic.compare_integers(c, COMPARISONS[ufunc], x, y, NUMPY_BOOL)
    *kinds, result = _resolve(c, ufunc, operands)
    converted = [convert(c, x, kind) for x, kind in zip(operands, kinds, strict=True)]
    # NumPy computes on float16 in float32.
    kind = FLOAT32 if kinds[0] is FLOAT16 else kinds[0]
    node = RULES[ufunc](c, kind, *(cast(c.graph, x, kind).node for x in converted))
    return make_number(result, c.graph.cast(node, result.type))
