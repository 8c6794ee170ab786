"""What every part of the translation writes to: checks, branches and loops."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NoReturn

from multiramp._error import Error
from multiramp._jit import bounds
from multiramp._jit.bounds import Claim, Poly, Prover, Symbol, one_of
from multiramp._jit.graph import Block, Form, Graph, Node
from multiramp._jit.joins import Layout, leave_block, make_constant, make_number
from multiramp._jit.kinds import BOOL, Kind, find_kind
from multiramp._jit.values import NOTHING, UNBOUND, Invalid, Mixed, Number, Value
from multiramp._native import ScalarType

Variables = dict[str, Value]
Merge = Callable[[Node, Node], Node]
# How often a loop is translated again, with more types for its variables.
MAX_WIDENINGS = 12


class Context:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.prover = Prover()
        # Polynomials that are not negative at the current place.
        self.facts: tuple[Poly, ...] = ()
        self.fastmath = False

    def refuse(self, message: str) -> NoReturn:
        raise Error(message, self.graph.location)

    def constant(self, number: object) -> Number:
        kind = find_kind(number)
        if kind is None:
            self.refuse(f"numbers of type {type(number).__name__} are not supported")
        return make_constant(self.graph, kind, number)

    def claim(self, *polys: Poly) -> Claim:
        return Claim(polys, self.facts)

    def proves(self, poly: Poly, may_assume: bool = True) -> bool:
        """Whether `poly` is not negative, by what is known so far."""
        return self.prover.proves(self.claim(poly), may_assume)

    def require(self, condition: Node, message: str, *polys: Poly) -> None:
        """Fails the call unless `condition` holds. It does if no poly is negative."""
        if condition is self.graph.true or (polys and all(p.low >= 0 for p in polys)):
            return
        node = self.graph.add(Form.ASSERT, ScalarType.BOOL, condition, data=message)
        node.claim = self.claim(*polys) if polys else None

    def forbid(self, condition: Node, message: str, *polys: Poly) -> None:
        self.require(self.graph.invert(condition), message, *polys)

    @contextmanager
    def inside(self, block: Block, facts: Sequence[Poly] = ()) -> Iterator[None]:
        outer = self.facts
        self.facts += tuple(facts)
        try:
            with self.graph.inside(block):
                yield
        finally:
            self.facts = outer

    def _join(
        self, values: Sequence[Value], blocks: Sequence[Block], merge: Merge
    ) -> Value:
        if values[0] is values[1]:
            return values[0]
        values = [leave_block(self.graph, value) for value in values]
        layout = Layout.of(values)
        sides = []
        for value, block in zip(values, blocks, strict=True):
            with self.graph.inside(block):
                sides.append(list(layout.flatten(self.graph, value)))
        pairs = zip(layout.kinds(), *sides, strict=True)
        return layout.rebuild(self._merge(kind, x, y, merge) for kind, x, y in pairs)

    def _merge(
        self, kind: Kind, x: Number | None, y: Number | None, merge: Merge
    ) -> Number:
        zero = make_constant(self.graph, kind, 0)
        given = [one for one in (x, y) if one] or [zero]
        poly = one_of(*(one.poly for one in given))
        if given[0].node is given[-1].node and self.graph.is_visible(given[0].node):
            return replace(given[0], poly=poly, if_true=(), if_false=())
        return make_number(kind, merge((x or zero).node, (y or zero).node), poly)

    def select(self, condition: Node, then: Value, otherwise: Value) -> Value:
        """One of two values that have both been computed."""
        if condition.op is Form.CONSTANT:
            return then if condition.data else otherwise
        blocks = [self.graph.block] * 2
        return self._join(
            [then, otherwise], blocks, lambda x, y: self.graph.select(condition, x, y)
        )

    def fork(
        self,
        condition: Number,
        then: Callable[[], Variables],
        otherwise: Callable[[], Variables],
    ) -> Variables:
        """Translates both sides of a branch, and joins the variables that they give."""
        graph = self.graph
        if condition.node.op is Form.CONSTANT:
            return then() if condition.node.data else otherwise()
        branch = graph.create_construct(Form.IF, 2, condition.node)
        with self.inside(branch.blocks[0], condition.if_true):
            first = then()
        with self.inside(branch.blocks[1], condition.if_false):
            second = otherwise()

        def merge(x: Node, y: Node) -> Node:
            if x is graph.true and y is graph.false:
                return condition.node
            return graph.add_member(Form.PHI, x.type, branch, x, y)

        graph.block.nodes.append(branch)
        return {
            name: self._join(
                [first.get(name, UNBOUND), second.get(name, UNBOUND)],
                branch.blocks,
                merge,
            )
            for name in first | second
        }

    def choose(
        self,
        condition: Number,
        then: Callable[[], Value],
        otherwise: Callable[[], Value],
    ) -> Value:
        return self.fork(condition, lambda: {"": then()}, lambda: {"": otherwise()})[""]

    def dispatch(self, operation: Callable[..., Value], *values: Value) -> Value:
        """Applies `operation` to values that are not mixed, once for each case.

        A case that it refuses fails the call if it is reached, unless it refuses all.
        """
        position = next((n for n, v in enumerate(values) if isinstance(v, Mixed)), -1)
        if position < 0:
            for value in values:
                if isinstance(value, Invalid):
                    self.refuse(f"this value {value.reason}")
            return operation(*values)
        mixed = values[position]
        assert isinstance(mixed, Mixed)
        errors = []

        def attempt(case: Value) -> Value:
            try:
                narrowed = *values[:position], case, *values[position + 1 :]
                return self.dispatch(operation, *narrowed)
            except Error as error:
                errors.append(error)
                self.graph.location = error.location or self.graph.location
                self.require(self.graph.false, error.message)
                return NOTHING

        def chain(cases: Sequence[tuple[Node, Value]]) -> Value:
            if len(cases) <= 1:
                return attempt(cases[0][1]) if cases else NOTHING
            guard, case = cases[0]
            return self.choose(
                make_number(BOOL, guard),
                lambda: attempt(case),
                lambda: chain(cases[1:]),
            )

        result = chain(list(mixed.cases.values()))
        if errors and len(errors) == len(mixed.cases):
            raise errors[0]
        return result

    def loop(
        self,
        create: Callable[[], Node],
        trips: Poly,
        has_run: Node | None,
        first: Variables,
        iterate: Callable[[Node, Variables], Variables],
    ) -> Variables:
        """Translates a loop that carries the variables `first`, and gives their ends.

        The body is translated again until the types of the variables at its end are
        among those at its start. `has_run` is whether there is any iteration, if that
        is known before the loop.
        """
        seen = {name: [value] for name, value in first.items()}
        layouts = {name: Layout.of(values) for name, values in seen.items()}
        for _ in range(MAX_WIDENINGS):
            carrier = _Carrier(self, bounds.Loop(trips))
            firsts = {
                name: list(layout.flatten(self.graph, first[name]))
                for name, layout in layouts.items()
            }
            loop = create()
            with self.graph.inside(loop.blocks[-1]):
                heads = {
                    name: layout.rebuild(carrier.carry(loop, layout, firsts[name]))
                    for name, layout in layouts.items()
                }
            ends = iterate(loop, heads)
            for name, values in seen.items():
                values.append(leave_block(self.graph, ends[name]))
            widened = {name: Layout.of(values) for name, values in seen.items()}
            if widened == layouts:
                break
            layouts = widened
        else:
            self.refuse("the variables of this loop never settle on their types")
        with self.graph.inside(loop.blocks[-1]):
            following = [
                leaf
                for name, layout in layouts.items()
                for leaf in layout.flatten(self.graph, seen[name][-1])
            ]
        self.graph.block.nodes.append(loop)
        exits = iter(carrier.close(following, has_run))
        return {name: layout.rebuild(exits) for name, layout in layouts.items()}


class _Carrier:
    """The numbers that one loop carries."""

    def __init__(self, context: Context, loop: bounds.Loop) -> None:
        self.context = context
        self.loop = loop
        self.carried: list[tuple[Number, Number, Symbol]] = []

    def carry(
        self, loop: Node, layout: Layout, firsts: Sequence[Number | None]
    ) -> Iterator[Number]:
        graph = self.context.graph
        for kind, given in zip(layout.kinds(), firsts, strict=True):
            first = given or make_constant(graph, kind, 0)
            symbol = Symbol(kind.low, kind.high)
            node = graph.add_member(Form.CARRIED, kind.type, loop, first.node)
            head = make_number(kind, node, symbol.poly)
            self.carried.append((first, head, symbol))
            yield head

    def close(
        self, following: Sequence[Number | None], has_run: Node | None
    ) -> list[Number]:
        graph = self.context.graph
        exits = []
        for (first, head, symbol), given in zip(self.carried, following, strict=True):
            after = given or head
            head.node.operands.append(after.node)
            if head.kind.is_integer:
                prover = self.context.prover
                prover.bound_carried(symbol, first.poly, after.poly, self.loop)
            if after.node.resolve() in (head.node, first.node):
                node = head.node.replacement = first.node
            elif has_run and after.node.op is Form.CONSTANT:
                node = graph.select(has_run, after.node, first.node)
            else:
                node = graph.add(Form.EXIT, head.kind.type, head.node)
            exits.append(make_number(head.kind, node, one_of(first.poly, after.poly)))
        return exits
