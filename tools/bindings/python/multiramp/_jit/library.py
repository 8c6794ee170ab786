"""The functions of Python, `math` and NumPy that a `jit` function may call.

Each rule takes the context, and then the arguments of the function that it stands
for, under their names.
"""

import ast
import functools
import inspect
import math
from collections.abc import Callable, Sequence

import numpy as np

from multiramp._jit import arithmetic, arrays, ufuncs
from multiramp._jit.bounds import extreme
from multiramp._jit.context import Context
from multiramp._jit.conversions import as_number, convert, convert_exactly, truth
from multiramp._jit.graph import FLOAT_TYPES, Form, Graph, Node
from multiramp._jit.joins import cast, make_number
from multiramp._jit.kinds import BOOL, FLOAT, INT, NUMPY_BOOL, NUMPY_KINDS, Kind
from multiramp._jit.operators import (
    ABSOLUTE,
    OPERATORS,
    apply_operator,
    check_float_divisor,
    fold,
    for_each_case,
    power_of_floats,
)
from multiramp._jit.values import Array, Number, Static, Value, describe
from multiramp._native import Op

Rule = Callable[..., Value]
NONE = Static(None)

# Python's own functions.


def _len(c: Context, sequence: Value, /) -> Value:
    def length(case: Value) -> Value:
        if isinstance(case, tuple):
            return c.constant(len(case))
        if not isinstance(case, Array) or not case.sizes:
            c.refuse(f"{describe(case)} has no length")
        return arrays.use_array(c, case).sizes[0]

    return c.dispatch(length, sequence)


def _pick(is_maximum: bool) -> Rule:
    """`min` and `max` give the first of the best arguments, with its own type."""
    beats = OPERATORS[ast.Gt if is_maximum else ast.Lt]

    def pick_one(c: Context, best: Value, other: Value) -> Value:
        match best, other:
            case Number(kind) as x, Number() as y if kind is y.kind and kind.is_integer:
                node = c.graph.apply(Op.MAX if is_maximum else Op.MIN, x.node, y.node)
                number = make_number(kind, node, extreme(x.poly, y.poly, is_maximum))
                return fold(c, max if is_maximum else min, x, y) or number
        is_better = truth(c, apply_operator(c, beats, other, best))
        return c.select(is_better.node, other, best)

    def rule(c: Context, first: Value, /, *others: Value) -> Value:
        if others:
            return functools.reduce(functools.partial(pick_one, c), others, first)
        if not isinstance(first, tuple) or not first:
            c.refuse("min and max need several numbers, or a tuple of numbers")
        return functools.reduce(functools.partial(pick_one, c), first)

    return rule


def _of_numbers(function: Callable[..., object], rule: Rule) -> Rule:
    """Makes a rule for any values out of one for numbers."""

    @functools.wraps(rule)
    def wrapped(c: Context, *values: Value) -> Value:
        def apply(*cases: Value) -> Value:
            numbers = [as_number(c, case) for case in cases]
            return fold(c, function, *numbers) or rule(c, *numbers)

        return c.dispatch(apply, *values)

    return wrapped


def _construct(kind: Kind) -> Rule:
    def rule(c: Context, x: Number, /) -> Value:
        return convert(c, x, kind)

    # NumPy's result for a float that is out of range depends on the platform.
    of_number = _of_numbers(kind.cls if kind.is_python else lambda _: None, rule)

    def of_number_or_text(c: Context, x: Value, /) -> Value:
        if not (isinstance(x, Static) and isinstance(x.object, str)):
            return of_number(c, x)
        try:
            return c.constant(kind.cls(x.object))
        except (ValueError, OverflowError) as error:
            c.refuse(str(error))

    return of_number_or_text


def _round_with(c: Context, op: Op, x: Number) -> Number:
    if x.kind.is_float:
        x = make_number(FLOAT, c.graph.apply(op, cast(c.graph, x, FLOAT).node))
    return convert_exactly(c, x, INT)


def _round(c: Context, x: Number, /) -> Value:
    if x.kind is NUMPY_BOOL:
        c.refuse("NumPy's bool cannot be rounded")
    return _round_with(c, Op.ROUND_EVEN, x)


def _divmod(c: Context, x: Value, y: Value, /) -> Value:
    return tuple(
        apply_operator(c, OPERATORS[op], x, y) for op in (ast.FloorDiv, ast.Mod)
    )


# The module `math`, which computes on Python's floats.

# Whether Python raises an exception, given the argument and the result.
Failure = Callable[[Graph, Node, Node], Node]


def _fails_if(op: Op, limit: float, on_magnitude: bool = False) -> Failure:
    return lambda g, x, _: g.apply(op, g.apply(Op.ABS, x) if on_magnitude else x, limit)


def _is_never_negative(x: Node, depth: int = 6) -> bool:
    """Recognizes sums of squares and the like. They may still be NaN."""
    if x.op is Form.CONSTANT:
        return bool(x.data >= 0)
    if x.type not in FLOAT_TYPES or depth == 0:
        return False
    if x.op in (Op.ABS, Op.EXP) or (x.op is Op.MUL and x.operands[0] is x.operands[1]):
        return True
    is_monotonic = x.op in (Op.ADD, Op.MUL, Form.CAST)
    return is_monotonic and all(
        _is_never_negative(one, depth - 1) for one in x.operands
    )


def _is_negative(graph: Graph, x: Node, _: Node) -> Node:
    return graph.false if _is_never_negative(x) else graph.apply(Op.LT, x, 0)


def _overflows(graph: Graph, x: Node, result: Node) -> Node:
    return graph.apply(
        Op.AND, graph.apply(Op.IS_INF, result), graph.apply(Op.IS_FINITE, x)
    )


def _is_infinite(graph: Graph, x: Node, _: Node) -> Node:
    return graph.apply(Op.IS_INF, x)


UNARY_MATH: dict[Callable[..., object], tuple[Op, Failure | None]] = {
    math.sqrt: (Op.SQRT, _is_negative),
    math.cbrt: (Op.CBRT, None),
    math.exp: (Op.EXP, _overflows),
    math.exp2: (Op.EXP2, _overflows),
    math.expm1: (Op.EXPM1, _overflows),
    math.log: (Op.LOG, _fails_if(Op.LE, 0)),
    math.log2: (Op.LOG2, _fails_if(Op.LE, 0)),
    math.log10: (Op.LOG10, _fails_if(Op.LE, 0)),
    math.log1p: (Op.LOG1P, _fails_if(Op.LE, -1)),
    math.sin: (Op.SIN, _is_infinite),
    math.cos: (Op.COS, _is_infinite),
    math.tan: (Op.TAN, _is_infinite),
    math.asin: (Op.ASIN, _fails_if(Op.GT, 1, on_magnitude=True)),
    math.acos: (Op.ACOS, _fails_if(Op.GT, 1, on_magnitude=True)),
    math.atan: (Op.ATAN, None),
    math.sinh: (Op.SINH, _overflows),
    math.cosh: (Op.COSH, _overflows),
    math.tanh: (Op.TANH, None),
    math.asinh: (Op.ASINH, None),
    math.acosh: (Op.ACOSH, _fails_if(Op.LT, 1)),
    math.atanh: (Op.ATANH, _fails_if(Op.GE, 1, on_magnitude=True)),
    math.erf: (Op.ERF, None),
    math.erfc: (Op.ERFC, None),
    math.fabs: (Op.ABS, None),
    math.isnan: (Op.IS_NAN, None),
    math.isinf: (Op.IS_INF, None),
    math.isfinite: (Op.IS_FINITE, None),
}


def _apply_math(c: Context, function: Callable[..., object], x: Number) -> Number:
    op, failure = UNARY_MATH[function]
    argument = cast(c.graph, x, FLOAT).node
    result = c.graph.apply(op, argument)
    if failure:
        cause = "overflows" if failure is _overflows else "is outside its domain"
        c.forbid(
            failure(c.graph, argument, result), f"math.{function.__name__} {cause}"
        )
    return make_number(BOOL if result.type is BOOL.type else FLOAT, result)


def _unary_math(function: Callable[..., object]) -> Rule:
    return lambda c, x, /: _apply_math(c, function, x)


def _log(c: Context, x: Number, base: Number | None = None, /) -> Value:
    result = _apply_math(c, math.log, x)
    if base is None:
        return result
    divisor = _apply_math(c, math.log, base).node
    check_float_divisor(c, divisor)
    return make_number(FLOAT, c.graph.apply(Op.DIV, result.node, divisor))


def _binary_math(compute: Callable[[Context, Node, Node], Node]) -> Rule:
    def rule(c: Context, x: Number, y: Number, /) -> Value:
        first, second = cast(c.graph, x, FLOAT), cast(c.graph, y, FLOAT)
        return make_number(FLOAT, compute(c, first.node, second.node))

    return rule


def _fmod(c: Context, x: Node, y: Node) -> Node:
    apply = c.graph.apply
    result = apply(Op.REM, x, y)
    was_nan = apply(Op.OR, apply(Op.IS_NAN, x), apply(Op.IS_NAN, y))
    is_fine = apply(Op.OR, was_nan, c.graph.invert(apply(Op.IS_NAN, result)))
    c.require(is_fine, "math.fmod is outside its domain")
    return result


def _scale(factor: float) -> Rule:
    def rule(c: Context, x: Number, /) -> Value:
        return make_number(
            FLOAT, c.graph.apply(Op.MUL, cast(c.graph, x, FLOAT).node, factor)
        )

    return rule


def _to_integer(op: Op) -> Rule:
    def rule(c: Context, x: Number, /) -> Value:
        # Of NumPy's types only float64, which is a `float`, has these methods.
        if not x.kind.is_python and not issubclass(x.kind.cls, float):
            if op is Op.TRUNC:
                c.refuse(f"math.trunc does not take {x.kind}; use int()")
            x = cast(c.graph, x, FLOAT)
        return _round_with(c, op, x)

    return rule


MATH: dict[Callable[..., object], Rule] = {
    **{function: _unary_math(function) for function in UNARY_MATH},
    math.log: _log,
    math.pow: _binary_math(power_of_floats),
    math.fmod: _binary_math(_fmod),
    math.atan2: _binary_math(lambda c, x, y: c.graph.apply(Op.ATAN2, x, y)),
    math.copysign: _binary_math(lambda c, x, y: c.graph.apply(Op.COPY_SIGN, x, y)),
    math.hypot: _binary_math(lambda c, x, y: arithmetic.hypot(c.graph, x, y)),
    math.radians: _scale(math.pi / 180),
    math.degrees: _scale(180 / math.pi),
    math.floor: _to_integer(Op.FLOOR),
    math.ceil: _to_integer(Op.CEIL),
    math.trunc: _to_integer(Op.TRUNC),
}

# NumPy.


def _ufunc(ufunc: np.ufunc) -> Rule:
    def on_numbers(c: Context, *numbers: Number) -> Value:
        return fold(c, ufunc, *numbers) or ufuncs.apply_ufunc(c, ufunc, *numbers)

    def unary(c: Context, x: Value, /) -> Value:
        return for_each_case(c, functools.partial(on_numbers, c), [x])

    def binary(c: Context, x: Value, y: Value, /) -> Value:
        return for_each_case(c, functools.partial(on_numbers, c), [x, y])

    return unary if ufunc.nin == 1 else binary


def _find_element_kind(c: Context, dtype: Value, default: Kind) -> Kind:
    if not isinstance(dtype, Static):
        c.refuse(f"a dtype is needed here, and not {describe(dtype)}")
    if dtype.object is None:
        return default
    try:
        return NUMPY_KINDS[np.dtype(dtype.object)]
    except (KeyError, TypeError):
        c.refuse(f"arrays of {dtype.object!r} are not supported")


def _new(fill: int | None) -> Rule:
    def rule(c: Context, shape: Value, dtype: Value = NONE) -> Value:
        kind = _find_element_kind(c, dtype, NUMPY_KINDS[FLOAT.dtype])
        return arrays.allocate(c, shape, kind, c.constant(fill) if fill else None)

    return rule


def _new_like(fill: int | None) -> Rule:
    def rule(c: Context, prototype: Value, /, dtype: Value = NONE) -> Value:
        def like(case: Value) -> Value:
            array = arrays.use_array(c, case)
            kind = _find_element_kind(c, dtype, array.kind)
            return arrays.allocate(
                c, array.sizes, kind, c.constant(fill) if fill else None
            )

        return c.dispatch(like, prototype)

    return rule


RULES: dict[Callable[..., object], Rule] = {
    len: _len,
    min: _pick(is_maximum=False),
    max: _pick(is_maximum=True),
    abs: lambda c, x, /: apply_operator(c, ABSOLUTE, x),
    pow: lambda c, x, y, /: apply_operator(c, OPERATORS[ast.Pow], x, y),
    divmod: _divmod,
    round: _of_numbers(round, _round),
    bool: lambda c, x, /: truth(c, x),
    **{kind.cls: _construct(kind) for kind in (INT, FLOAT, *NUMPY_KINDS.values())},
    **{function: _of_numbers(function, rule) for function, rule in MATH.items()},
    **{ufunc: _ufunc(ufunc) for ufunc in ufuncs.RULES},
    np.empty: _new(None),
    np.zeros: _new(None),
    np.ones: _new(1),
    np.empty_like: _new_like(None),
    np.zeros_like: _new_like(None),
    np.ones_like: _new_like(1),
}
RULES_BY_ID = {id(function): rule for function, rule in RULES.items()}


def is_known(function: object) -> bool:
    return id(function) in RULES_BY_ID


def call(
    c: Context, function: object, arguments: Sequence[Value], keywords: dict[str, Value]
) -> Value:
    rule = RULES_BY_ID[id(function)]
    try:
        inspect.signature(rule).bind(c, *arguments, **keywords)
    except TypeError as error:
        name = getattr(function, "__name__", function)
        c.refuse(f"this form of {name}() is not supported: {error}")
    return rule(c, *arguments, **keywords)
