"""Conversions between numbers, which fail where Python's and NumPy's do."""

import math
from dataclasses import replace

from multiramp._jit.context import Context
from multiramp._jit.graph import Node
from multiramp._jit.joins import cast, make_number
from multiramp._jit.kinds import BOOL, FLOAT32, FLOAT64, INT, Kind
from multiramp._jit.values import Mixed, Number, Static, Value, describe
from multiramp._native import Op


def as_number(c: Context, value: Value) -> Number:
    if not isinstance(value, Number):
        c.refuse(f"a number is needed here, and not {describe(value)}")
    return value


def truth(c: Context, value: Value) -> Number:
    """What `bool(value)` gives."""

    def test(case: Value) -> Number:
        if isinstance(case, tuple):
            return c.constant(bool(case))
        if isinstance(case, Static) and isinstance(case.object, str | None):
            return c.constant(bool(case.object))
        x = as_number(c, case)
        if x.kind.is_bool and x.constant is None:
            return replace(x, kind=BOOL)
        return cast(c.graph, x, BOOL)

    return as_number(c, c.dispatch(test, value))


def _narrow_integer(c: Context, x: Number, kind: Kind) -> Number:
    if x.poly.is_within(kind.low, kind.high):
        return cast(c.graph, x, kind)
    graph = c.graph
    fits, polys = graph.false, []
    if x.constant is None:
        fits = graph.true
        if kind.low > x.kind.low:
            fits = graph.apply(Op.GE, x.node, kind.low)
            polys.append(x.poly - kind.low)
        if kind.high < x.kind.high:
            fits = graph.apply(Op.AND, fits, graph.apply(Op.LE, x.node, kind.high))
            polys.append(-x.poly + kind.high)
    name = "64 bits" if kind is INT else kind
    c.require(fits, f"an integer is out of bounds for {name}", *polys)
    if x.constant is not None:
        return c.constant(kind.cls(0))
    return make_number(kind, graph.cast(x.node, kind.type), x.poly)


def _float_fits(c: Context, x: Number, kind: Kind) -> Node:
    wide = FLOAT32 if x.kind.bits <= 32 and kind.bits <= 16 else FLOAT64
    node = cast(c.graph, x, wide).node
    below = min(float(kind.low - 1), math.nextafter(kind.low, -math.inf))
    is_above = c.graph.apply(Op.GT, node, below)
    return c.graph.apply(Op.AND, is_above, c.graph.apply(Op.LT, node, kind.high + 1))


def convert_exactly(c: Context, x: Number, kind: Kind) -> Number:
    """Fails the call for a value that an integer `kind` cannot hold."""
    if not kind.is_integer:
        return cast(c.graph, x, kind)
    if not x.kind.is_float:
        return _narrow_integer(c, x, kind)
    if x.constant is not None and math.isfinite(x.constant):
        return _narrow_integer(c, c.constant(int(x.constant)), kind)
    name = "an integer of 64 bits" if kind is INT else kind
    c.require(_float_fits(c, x, kind), f"a float is NaN, or out of bounds for {name}")
    return cast(c.graph, x, kind)


def convert(c: Context, x: Number, kind: Kind) -> Number:
    """As `numpy.int8(x)` does, and arithmetic: only NumPy's integers wrap."""
    if x.kind.is_integer and not x.kind.is_python and not kind.is_python:
        return cast(c.graph, x, kind)
    return convert_exactly(c, x, kind)


def convert_for_store(c: Context, value: Value, kind: Kind) -> Number:
    """As `array[i] = value` does: NumPy's integers wrap only to an unsigned type."""
    if isinstance(value, Mixed) and kind in value.covers and value.has_only_numbers:
        value = value.cases[kind][1]
    rule = convert if kind.is_unsigned else convert_exactly
    return as_number(c, c.dispatch(lambda x: rule(c, as_number(c, x), kind), value))


def to_index(c: Context, value: Value, role: str) -> Number:
    """What `operator.index(value)` gives."""

    def index(x: Value) -> Number:
        if not isinstance(x, Number) or not (x.kind.is_integer or x.kind is BOOL):
            c.refuse(f"{role} must be an integer, and not {describe(x)}")
        return convert_exactly(c, x, INT)

    return as_number(c, c.dispatch(index, value))
