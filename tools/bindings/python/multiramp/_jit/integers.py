"""Arithmetic on Python's integers. A result of more than 64 bits fails the call."""

from multiramp._jit.bounds import INT64_MAX, Bound, Poly, extreme, unknown
from multiramp._jit.context import Context
from multiramp._jit.graph import Node
from multiramp._jit.joins import cast, make_number
from multiramp._jit.kinds import FLOAT, INT, LARGEST_EXACT_FLOAT
from multiramp._jit.values import Number
from multiramp._native import Op, ScalarType

OVERFLOW = "an integer overflows 64 bits"
# A product's polynomial is forgotten beyond this size, and so is a sum's.
MAX_POLY_SIZE = 32


def _checked(c: Context, node: Node, poly: Poly, fits: Node) -> Number:
    if not poly.is_within(INT.low, INT.high):
        c.require(fits, OVERFLOW, -poly + INT64_MAX, poly + INT64_MAX)
    if poly.size > MAX_POLY_SIZE:
        poly = unknown(max(poly.low, INT.low), min(poly.high, INT.high))
    return make_number(INT, node, poly)


def add(c: Context, x: Number, y: Number) -> Number:
    apply = c.graph.apply
    total = apply(Op.ADD, x.node, y.node)
    flips = apply(Op.AND, apply(Op.XOR, x.node, total), apply(Op.XOR, y.node, total))
    return _checked(c, total, x.poly + y.poly, apply(Op.GE, flips, 0))


def subtract(c: Context, x: Number, y: Number) -> Number:
    apply = c.graph.apply
    gap = apply(Op.SUB, x.node, y.node)
    flips = apply(Op.AND, apply(Op.XOR, x.node, y.node), apply(Op.XOR, x.node, gap))
    return _checked(c, gap, x.poly - y.poly, apply(Op.GE, flips, 0))


def multiply(c: Context, x: Number, y: Number) -> Number:
    graph = c.graph
    product = graph.apply(Op.MUL, x.node, y.node)
    first, second, low = (
        graph.cast(n, ScalarType.I64) for n in (x.node, y.node, product)
    )
    high = graph.apply(Op.MUL_HIGH, first, second)
    fits = graph.apply(Op.EQ, high, graph.apply(Op.SHR, low, 63))
    return _checked(c, product, x.poly * y.poly, fits)


def negate(c: Context, x: Number) -> Number:
    return subtract(c, c.constant(0), x)


def invert(c: Context, x: Number) -> Number:
    return make_number(INT, c.graph.apply(Op.NOT, x.node), -x.poly - 1)


def absolute(c: Context, x: Number) -> Number:
    c.require(c.graph.apply(Op.NE, x.node, INT.low), OVERFLOW, x.poly + INT64_MAX)
    either = extreme(x.poly, -x.poly, is_maximum=True)
    poly = unknown(0, min(either.high, INT.high), upper=Bound([either]))
    return make_number(INT, c.graph.apply(Op.ABS, x.node), poly)


def _check_divisor(c: Context, y: Number) -> None:
    if y.poly.high >= 0:
        c.require(c.graph.apply(Op.NE, y.node, 0), "division by zero", y.poly - 1)


def _check_division(c: Context, x: Number, y: Number) -> None:
    _check_divisor(c, y)
    if x.poly.low <= INT.low and y.poly.low < 0 <= y.poly.high + 1:
        apply = c.graph.apply
        fits = apply(Op.OR, apply(Op.NE, x.node, INT.low), apply(Op.NE, y.node, -1))
        c.require(fits, OVERFLOW, y.poly)


def _bound_quotient(c: Context, x: Poly, y: Poly) -> Poly:
    """Of `x // y`, once `y` is known not to be zero."""
    most = min(max(-x.low, x.high), INT.high)
    low, high = -most - 1, most
    if y.low > 0:
        low, high = min(x.low // y.low, 0), max(x.high // y.low, 0)
    if c.proves(y) and c.proves(x):
        return unknown(0, max(high, 0), upper=Bound([x]))
    return unknown(max(low, INT.low), min(high, INT.high))


def floor_divide(c: Context, x: Number, y: Number) -> Number:
    _check_division(c, x, y)
    node = c.graph.apply(Op.FLOOR_DIV, x.node, y.node)
    return make_number(INT, node, _bound_quotient(c, x.poly, y.poly))


def remainder(c: Context, x: Number, y: Number) -> Number:
    _check_division(c, x, y)
    high = min(max(y.poly.high - 1, 0), INT.high)
    if c.proves(y.poly):
        poly = unknown(0, high, upper=Bound([y.poly - 1]))
    else:
        poly = unknown(max(min(y.poly.low + 1, 0), INT.low), high)
    return make_number(INT, c.graph.apply(Op.MOD, x.node, y.node), poly)


def true_divide(c: Context, x: Number, y: Number) -> Number:
    """Python rounds the exact quotient, as a division of exact floats does too."""
    _check_divisor(c, y)
    apply, limit = c.graph.apply, LARGEST_EXACT_FLOAT
    for v in x, y:
        if v.constant is None or float(v.constant) != v.constant:
            fits = apply(
                Op.AND, apply(Op.GE, v.node, -limit), apply(Op.LE, v.node, limit)
            )
            message = "`/` of integers beyond 2**53 is not supported; use float()"
            c.require(fits, message, v.poly + limit, -v.poly + limit)
    x, y = cast(c.graph, x, FLOAT), cast(c.graph, y, FLOAT)
    return make_number(FLOAT, apply(Op.DIV, x.node, y.node))


def power(c: Context, x: Number, y: Number) -> Number:
    """The exponent must not be negative."""
    if y.constant is not None and y.constant <= 8:
        result = c.constant(1)
        for _ in range(y.constant):
            result = multiply(c, result, x)
        return result
    graph = c.graph
    base, exponent = (graph.cast(v.node, ScalarType.I64) for v in (x, y))
    wrapped = graph.apply(Op.POW, base, exponent)
    # A result that has wrapped is far from the estimate, unless that is huge.
    size = graph.apply(Op.ABS, cast(graph, x, FLOAT).node)
    estimate = graph.apply(Op.POW, size, cast(graph, y, FLOAT).node)
    got = graph.apply(Op.ABS, graph.cast(wrapped, ScalarType.F64))
    is_small = graph.apply(Op.LT, estimate, 1.5 * 2.0**63)
    is_near = graph.apply(Op.LE, estimate, graph.apply(Op.MUL, got, 1 + 2.0**-40))
    is_odd = graph.apply(Op.NE, graph.apply(Op.AND, exponent, 1), 0)
    is_negative = graph.apply(Op.AND, graph.apply(Op.LT, base, 0), is_odd)
    sign_agrees = graph.apply(Op.EQ, graph.apply(Op.LT, wrapped, 0), is_negative)
    c.require(
        graph.apply(Op.AND, graph.apply(Op.AND, is_small, is_near), sign_agrees),
        OVERFLOW,
    )
    poly = unknown(0 if x.poly.low >= 0 else INT.low, INT.high)
    return make_number(INT, graph.cast(wrapped, INT.type), poly)


def _check_shift(c: Context, count: Number) -> None:
    c.require(c.graph.apply(Op.GE, count.node, 0), "negative shift count", count.poly)


def shift_left(c: Context, x: Number, y: Number) -> Number:
    _check_shift(c, y)
    shifted = c.graph.apply(Op.SHL, x.node, y.node)
    fits = c.graph.apply(Op.EQ, c.graph.apply(Op.SHR, shifted, y.node), x.node)
    factor = 2 ** min(max(y.poly.high, 0), 64)
    if y.constant is not None:
        return _checked(c, shifted, x.poly * factor, fits)
    return _checked(c, shifted, x.poly * unknown(1, factor), fits)


def shift_right(c: Context, x: Number, y: Number) -> Number:
    _check_shift(c, y)
    least = Poly.of(2 ** min(max(y.poly.low, 0), 64))
    node = c.graph.apply(Op.SHR, x.node, y.node)
    return make_number(INT, node, _bound_quotient(c, x.poly, least))


def bitwise_and(c: Context, x: Number, y: Number) -> Number:
    masks = [v.poly for v in (x, y) if v.poly.low >= 0]
    poly = None
    if masks:
        high = min(INT.high, *(mask.high for mask in masks))
        poly = unknown(0, high, upper=Bound(masks, each_holds=True))
    return make_number(INT, c.graph.apply(Op.AND, x.node, y.node), poly)


def _combine_bits(c: Context, op: Op, x: Number, y: Number) -> Number:
    poly = None
    if x.poly.low >= 0 and y.poly.low >= 0:
        high = 2 ** min(max(x.poly.high, y.poly.high).bit_length(), 63) - 1
        poly = unknown(0, high, upper=Bound([x.poly + y.poly]))
    return make_number(INT, c.graph.apply(op, x.node, y.node), poly)


def bitwise_or(c: Context, x: Number, y: Number) -> Number:
    return _combine_bits(c, Op.OR, x, y)


def bitwise_xor(c: Context, x: Number, y: Number) -> Number:
    return _combine_bits(c, Op.XOR, x, y)
