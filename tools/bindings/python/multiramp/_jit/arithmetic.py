"""The computations that Python's numbers and NumPy's have in common."""

import operator
from dataclasses import replace

from multiramp._jit.bounds import Poly
from multiramp._jit.context import Context
from multiramp._jit.graph import Graph, Node
from multiramp._jit.joins import cast, make_constant, make_number
from multiramp._jit.kinds import INT, INT64, UINT64, Kind
from multiramp._jit.values import Number
from multiramp._native import Op, ScalarType

COMPARE = {
    Op.EQ: operator.eq,
    Op.NE: operator.ne,
    Op.LT: operator.lt,
    Op.LE: operator.le,
    Op.GT: operator.gt,
    Op.GE: operator.ge,
}
MIRRORED = {Op.LT: Op.GT, Op.LE: Op.GE, Op.GT: Op.LT, Op.GE: Op.LE}


def relaxed(c: Context, op: Op, x: Node, y: Node) -> Node:
    """An operation that the user wrote, and to which `fastmath` therefore applies."""
    node = c.graph.apply(op, x, y)
    node.is_relaxed = c.fastmath
    return node


def _find_facts(c: Context, op: Op, gap: Poly) -> tuple[list[Poly], list[Poly]]:
    """What follows if `gap op 0` is true, and if it is false."""
    if op in (Op.EQ, Op.NE):
        sides = [side for side in (gap, -gap) if c.proves(side, may_assume=False)]
        equal, unequal = [gap, -gap], [side - 1 for side in sides]
        return (equal, unequal) if op is Op.EQ else (unequal, equal)
    holds = {Op.GE: gap, Op.GT: gap - 1, Op.LE: -gap, Op.LT: -gap - 1}[op]
    return [holds], [-holds - 1]


def _compare_with_uint64(graph: Graph, op: Op, signed: Node, unsigned: Node) -> Node:
    compared = graph.apply(op, graph.cast(signed, ScalarType.U64), unsigned)
    return graph.select(graph.apply(Op.LT, signed, 0), COMPARE[op](-1, 0), compared)


def compare_integers(c: Context, op: Op, x: Number, y: Number, result: Kind) -> Number:
    """Compares the values of integers or bools of any two types."""
    graph, gap = c.graph, x.poly - y.poly
    outcomes = {COMPARE[op](n, 0) for n in (-1, 0, 1) if _may_have_sign(gap, n)}
    if len(outcomes) == 1:
        return make_constant(graph, result, outcomes.pop())
    candidates = sorted([x.kind, y.kind, INT64], key=lambda kind: kind.bits)
    for kind in candidates:
        fit = (v.kind is kind or v.poly.is_within(kind.low, kind.high) for v in (x, y))
        if kind.is_integer and all(fit):
            node = graph.apply(op, cast(graph, x, kind).node, cast(graph, y, kind).node)
            break
    else:
        if UINT64 not in (x.kind, y.kind):
            node = graph.apply(op, cast(graph, x, INT).node, cast(graph, y, INT).node)
        elif y.kind is UINT64:
            node = _compare_with_uint64(graph, op, x.node, y.node)
        else:
            node = _compare_with_uint64(graph, MIRRORED.get(op, op), y.node, x.node)
    if_true, if_false = _find_facts(c, op, gap)
    return replace(make_number(result, node), if_true=if_true, if_false=if_false)


def _may_have_sign(poly: Poly, sign: int) -> bool:
    if sign == 0:
        return poly.low <= 0 <= poly.high
    return poly.high > 0 if sign > 0 else poly.low < 0


def divide_floats(graph: Graph, x: Node, y: Node) -> tuple[Node, Node]:
    """`x // y` and `x % y`, which are consistent although the quotient is rounded."""
    apply, select = graph.apply, graph.select
    zero = graph.constant(x.type, 0)
    truncated = apply(Op.REM, x, y)
    is_exact = apply(Op.EQ, truncated, 0)
    signs_differ = apply(Op.XOR, apply(Op.LT, y, 0), apply(Op.LT, truncated, 0))
    must_adjust = apply(Op.AND, graph.invert(is_exact), signs_differ)
    remainder = select(must_adjust, apply(Op.ADD, truncated, y), truncated)
    remainder = select(is_exact, apply(Op.COPY_SIGN, zero, y), remainder)

    almost = apply(Op.DIV, apply(Op.SUB, x, truncated), y)
    almost = select(must_adjust, apply(Op.SUB, almost, 1), almost)
    below = apply(Op.FLOOR, almost)
    is_nearer_above = apply(Op.GT, apply(Op.SUB, almost, below), 0.5)
    quotient = select(is_nearer_above, apply(Op.ADD, below, 1), below)
    ratio = apply(Op.DIV, x, y)
    quotient = select(
        apply(Op.EQ, almost, 0), apply(Op.COPY_SIGN, zero, ratio), quotient
    )
    return select(apply(Op.EQ, y, 0), ratio, quotient), remainder


def hypot(graph: Graph, x: Node, y: Node) -> Node:
    """A power of two scales the operands, so that their squares stay in range."""
    apply, select = graph.apply, graph.select
    type = x.type
    x, y = (apply(Op.ABS, graph.cast(v, ScalarType.F64)) for v in (x, y))
    larger = apply(Op.MAX_NUM, x, y)
    scale = graph.constant(ScalarType.F64, 1)
    scale = select(apply(Op.GT, larger, 2.0**400), 2.0**-600, scale)
    scale = select(apply(Op.LT, larger, 2.0**-400), 2.0**600, scale)
    x, y = apply(Op.MUL, x, scale), apply(Op.MUL, y, scale)
    root = apply(Op.SQRT, apply(Op.ADD, apply(Op.MUL, x, x), apply(Op.MUL, y, y)))
    result = select(apply(Op.IS_INF, larger), larger, apply(Op.DIV, root, scale))
    return graph.cast(result, type)
