"""Turns a `range` into a loop that counts up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from multiramp._jit import integers
from multiramp._jit.bounds import Bound, Poly, unknown
from multiramp._jit.context import Context
from multiramp._jit.conversions import to_index
from multiramp._jit.graph import Node
from multiramp._jit.joins import make_number
from multiramp._jit.kinds import INT
from multiramp._jit.values import Number, Value
from multiramp._native import Op


@dataclass(frozen=True)
class Counting:
    # The begin, the end and the step of the loop.
    bounds: tuple[Node, Node, Node]
    # No less than the number of iterations, less one, if there are any.
    span: Poly
    # Gives the element of the range, from the loop's counter.
    find_element: Callable[[Node], Number]


def _between(first: Poly, last: Poly) -> Poly:
    low, high = max(first.low, INT.low), min(last.high, INT.high)
    return unknown(min(low, high), high, Bound([first]), Bound([last]))


def count(c: Context, arguments: Sequence[Value]) -> Counting:
    if not 1 <= len(arguments) <= 3:
        c.refuse("range takes one to three arguments")
    graph = c.graph
    given = [to_index(c, one, "an argument of range") for one in arguments]
    start, stop, step = [c.constant(0), *given, c.constant(1)][len(given) > 1 :][:3]
    if c.proves(step.poly - 1):
        last = stop.poly - 1
        return Counting(
            (start.node, stop.node, step.node),
            last - start.poly,
            lambda counter: make_number(INT, counter, _between(start.poly, last)),
        )

    c.require(
        graph.apply(Op.NE, step.node, 0), "the step of a range is zero", -step.poly - 1
    )
    distance = integers.subtract(c, start, stop)
    if step.constant == -1:
        trips = distance.node
    else:
        back = graph.apply(Op.NEG, distance.node)
        c.require(
            graph.apply(Op.NE, distance.node, INT.low),
            integers.OVERFLOW,
            distance.poly + INT.high,
        )
        trips = graph.apply(Op.CEIL_DIV, back, step.node)
    counts_down = c.proves(-step.poly - 1)

    def find_element(counter: Node) -> Number:
        node = graph.apply(Op.ADD, start.node, graph.apply(Op.MUL, counter, step.node))
        return make_number(
            INT, node, _between(stop.poly + 1, start.poly) if counts_down else None
        )

    zero, one = c.constant(0).node, c.constant(1).node
    span = distance.poly - 1 if counts_down else Poly.of(2**64)
    return Counting((zero, trips, one), span, find_element)
