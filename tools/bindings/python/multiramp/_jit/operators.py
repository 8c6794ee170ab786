"""Python's operators, on any two numbers."""

import ast
import functools
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from multiramp._jit import arithmetic, integers
from multiramp._jit.context import Context
from multiramp._jit.conversions import as_number
from multiramp._jit.graph import Node
from multiramp._jit.joins import cast, make_number
from multiramp._jit.kinds import (
    BOOL,
    FLOAT,
    INT,
    LARGEST_EXACT_FLOAT,
    Kind,
    find_kind,
    promote,
)
from multiramp._jit.ufuncs import COMPARISONS, apply_ufunc
from multiramp._jit.values import Mixed, Number, Value
from multiramp._native import Op


@dataclass(frozen=True)
class Operator:
    function: Callable[..., Any]
    ufunc: np.ufunc
    # What it does if all operands are Python's: to integers, and to floats.
    on_integers: Callable[..., Value] | None = None
    on_floats: Callable[..., Node] | None = None


def _float_op(op: Op) -> Callable[..., Node]:
    if op in (Op.ADD, Op.SUB, Op.MUL):
        return lambda c, x, y: arithmetic.relaxed(c, op, x, y)
    return lambda c, x: c.graph.apply(op, x)


def check_float_divisor(c: Context, y: Node) -> None:
    if not y.is_constant(y.data) or y.data == 0:
        c.require(c.graph.apply(Op.NE, y, 0), "division by zero")


def _divide(c: Context, x: Node, y: Node) -> Node:
    check_float_divisor(c, y)
    return c.graph.apply(Op.DIV, x, y)


def _divide_down(c: Context, x: Node, y: Node, part: int) -> Node:
    check_float_divisor(c, y)
    return arithmetic.divide_floats(c.graph, x, y)[part]


def power_of_floats(c: Context, x: Node, y: Node) -> Node:
    apply = c.graph.apply
    result = apply(Op.POW, x, y)
    are_finite = apply(Op.AND, apply(Op.IS_FINITE, x), apply(Op.IS_FINITE, y))
    c.require(
        apply(Op.OR, apply(Op.IS_FINITE, result), c.graph.invert(are_finite)),
        "a power overflows, divides by zero or is complex",
    )
    return result


def _power_of_integers(c: Context, x: Number, y: Number) -> Value:
    def as_floats() -> Number:
        base, exponent = (cast(c.graph, v, FLOAT).node for v in (x, y))
        return make_number(FLOAT, power_of_floats(c, base, exponent))

    if y.constant is None and c.proves(y.poly):
        return integers.power(c, x, y)
    is_whole = arithmetic.compare_integers(c, Op.GE, y, c.constant(0), BOOL)
    return c.choose(is_whole, lambda: integers.power(c, x, y), as_floats)


OPERATORS: dict[type[ast.AST], Operator] = {
    ast.Add: Operator(operator.add, np.add, integers.add, _float_op(Op.ADD)),
    ast.Sub: Operator(operator.sub, np.subtract, integers.subtract, _float_op(Op.SUB)),
    ast.Mult: Operator(operator.mul, np.multiply, integers.multiply, _float_op(Op.MUL)),
    ast.Div: Operator(operator.truediv, np.true_divide, integers.true_divide, _divide),
    ast.FloorDiv: Operator(
        operator.floordiv,
        np.floor_divide,
        integers.floor_divide,
        functools.partial(_divide_down, part=0),
    ),
    ast.Mod: Operator(
        operator.mod,
        np.remainder,
        integers.remainder,
        functools.partial(_divide_down, part=1),
    ),
    ast.Pow: Operator(operator.pow, np.power, _power_of_integers, power_of_floats),
    ast.LShift: Operator(operator.lshift, np.left_shift, integers.shift_left),
    ast.RShift: Operator(operator.rshift, np.right_shift, integers.shift_right),
    ast.BitAnd: Operator(operator.and_, np.bitwise_and, integers.bitwise_and),
    ast.BitOr: Operator(operator.or_, np.bitwise_or, integers.bitwise_or),
    ast.BitXor: Operator(operator.xor, np.bitwise_xor, integers.bitwise_xor),
    ast.USub: Operator(operator.neg, np.negative, integers.negate, _float_op(Op.NEG)),
    ast.UAdd: Operator(operator.pos, np.positive, lambda _, x: x, lambda _, x: x),
    ast.Invert: Operator(operator.invert, np.invert, integers.invert),
    ast.Eq: Operator(operator.eq, np.equal),
    ast.NotEq: Operator(operator.ne, np.not_equal),
    ast.Lt: Operator(operator.lt, np.less),
    ast.LtE: Operator(operator.le, np.less_equal),
    ast.Gt: Operator(operator.gt, np.greater),
    ast.GtE: Operator(operator.ge, np.greater_equal),
}
ABSOLUTE = Operator(abs, np.absolute, integers.absolute, _float_op(Op.ABS))
LOGIC = {operator.and_: Op.AND, operator.or_: Op.OR, operator.xor: Op.XOR}
# A constant power or shift beyond this is left to the kernel, which refuses it.
MAX_FOLDED_EXPONENT = 1024


def fold(c: Context, function: Callable[..., Any], *operands: Number) -> Number | None:
    """Lets Python compute a function of constants, unless that fails."""
    constants = [x.constant for x in operands]
    if any(constant is None for constant in constants):
        return None
    if function in (operator.pow, operator.lshift):
        if max(abs(x.poly.low) for x in operands) > MAX_FOLDED_EXPONENT**2:
            return None
        if operands[1].poly.low > MAX_FOLDED_EXPONENT:
            return None
    try:
        with np.errstate(all="ignore"):
            result = function(*constants)
    except (ArithmeticError, TypeError, ValueError):
        return None
    return c.constant(result) if find_kind(result) else None


def _compare_integer_with_float(c: Context, op: Op, x: Number, y: Number) -> Node:
    """Python compares the exact values."""
    graph, limit = c.graph, LARGEST_EXACT_FLOAT
    rounded = cast(graph, x, FLOAT).node
    if x.constant is not None and rounded.is_constant(x.constant):
        return graph.apply(op, rounded, y.node)
    if c.prover.proves(c.claim(x.poly + limit, -x.poly + limit)):
        return graph.apply(op, rounded, y.node)
    on_tie = graph.apply(op, x.node, graph.cast(y.node, INT.type))
    is_beyond = graph.apply(Op.GE, y.node, 2.0**63)
    on_tie = graph.select(is_beyond, arithmetic.COMPARE[op](0, 1), on_tie)
    is_tie = graph.apply(Op.EQ, rounded, y.node)
    return graph.select(is_tie, on_tie, graph.apply(op, rounded, y.node))


def _compare(c: Context, op: Op, x: Number, y: Number) -> Number:
    if not x.kind.is_float and not y.kind.is_float:
        return arithmetic.compare_integers(c, op, x, y, BOOL)
    if y.kind is INT:
        x, y, op = y, x, arithmetic.MIRRORED.get(op, op)
    if x.kind is INT:
        return make_number(BOOL, _compare_integer_with_float(c, op, x, y))
    x, y = cast(c.graph, x, FLOAT), cast(c.graph, y, FLOAT)
    return make_number(BOOL, c.graph.apply(op, x.node, y.node))


def _apply_to_numbers(c: Context, op: Operator, *operands: Number) -> Value:
    if folded := fold(c, op.function, *operands):
        return folded
    kinds = {x.kind for x in operands}
    if not all(kind.is_python for kind in kinds):
        return apply_ufunc(c, op.ufunc, *operands)
    if op.ufunc in COMPARISONS:
        return _compare(c, COMPARISONS[op.ufunc], *operands)
    if kinds == {BOOL} and op.function in LOGIC:
        nodes = (x.node for x in operands)
        return make_number(BOOL, c.graph.apply(LOGIC[op.function], *nodes))
    if FLOAT not in kinds and op.on_integers:
        return op.on_integers(c, *(cast(c.graph, x, INT) for x in operands))
    if not op.on_floats:
        c.refuse("this operator does not apply to a float")
    floats = (cast(c.graph, x, FLOAT).node for x in operands)
    return make_number(FLOAT, op.on_floats(c, *floats))


def _use_cover(value: Value, other: Value) -> Value:
    """The case that covers the others, if arithmetic with `other` has its kind."""
    if not isinstance(value, Mixed) or not isinstance(other, Number):
        return value
    kinds = [key for key in value.cases if isinstance(key, Kind)]
    for covering in kinds if value.has_only_numbers else []:
        # With two of Python's integers an operator differs from that of floats.
        if covering is INT or (covering is FLOAT and other.kind is not FLOAT):
            continue
        if covering in value.covers and all(
            promote(kind, other.kind) is covering for kind in kinds
        ):
            return value.cases[covering][1]
    return value


def for_each_case(
    c: Context, operation: Callable[..., Value], operands: Sequence[Value]
) -> Value:
    """Applies an operation that promotes its operands, in as few cases as possible."""

    def on_numbers(*cases: Value) -> Value:
        return operation(*(as_number(c, case) for case in cases))

    if len(operands) != 2:
        return c.dispatch(on_numbers, *operands)
    x, y = operands
    return c.dispatch(
        lambda first: c.dispatch(on_numbers, first, _use_cover(y, first)),
        _use_cover(x, y),
    )


def apply_operator(c: Context, op: Operator, *operands: Value) -> Value:
    return for_each_case(c, functools.partial(_apply_to_numbers, c, op), operands)
