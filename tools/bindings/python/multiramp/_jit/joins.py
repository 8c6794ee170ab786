"""Takes apart and rebuilds the values that meet after a branch or in a loop."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from multiramp._jit.bounds import Poly, one_of, unknown
from multiramp._jit.graph import Graph, Node
from multiramp._jit.kinds import (
    BOOL,
    FLOAT,
    INT,
    LARGEST_EXACT_FLOAT,
    Kind,
    promote,
)
from multiramp._jit.values import Array, Invalid, Mixed, Number, Value, cases_of, key_of


def make_number(kind: Kind, node: Node, poly: Poly | None = None) -> Number:
    if poly is None:
        poly = Poly({}) if kind.is_float else unknown(kind.low, kind.high)
    return Number(kind, node, poly)


def make_constant(graph: Graph, kind: Kind, value: object) -> Number:
    number = kind.cls(value)
    poly = Poly.of(0 if kind.is_float else int(number))
    return Number(kind, graph.constant(kind.type, number), poly, number)


def cast(graph: Graph, x: Number, kind: Kind) -> Number:
    """Converts without a check. An integer keeps its polynomial if it fits."""
    if x.kind is kind:
        return x
    # NumPy makes a float of a Python integer before it rounds to a narrower type.
    if x.kind is INT and kind.is_float and kind.bits < 64:
        x = cast(graph, x, FLOAT)
    fits = not x.kind.is_float and x.poly.is_within(kind.low, kind.high)
    is_defined = fits or kind.is_bool or (kind.is_float and x.poly.high < 2**1023)
    if x.constant is not None and is_defined and x.poly.low > -(2**1023):
        with np.errstate(all="ignore"):
            return make_constant(graph, kind, x.constant)
    result = make_number(kind, graph.cast(x.node, kind.type), x.poly if fits else None)
    return replace(result, if_true=x.if_true, if_false=x.if_false)


def can_cover(value: Value, kind: Kind) -> bool:
    """Whether arithmetic in `kind` converts all numbers of `value` without fail."""
    if isinstance(value, Mixed) and kind in value.covers:
        return True
    for x in cases_of(value):
        if not isinstance(x, Number) or x.kind is kind:
            continue
        if not x.kind.is_python or promote(x.kind, kind) is not kind:
            return False
        limits = kind.low, kind.high
        if kind.is_float:
            limits = -LARGEST_EXACT_FLOAT, LARGEST_EXACT_FLOAT
        if x.kind is INT and not x.poly.is_within(*limits):
            return False
    return True


def cover(graph: Graph, value: Value, kind: Kind) -> Number | None:
    """The number of `value` as `kind`, whichever its case."""
    cases = (
        list(value.cases.values())
        if isinstance(value, Mixed)
        else [(graph.true, value)]
    )
    if isinstance(value, Mixed) and kind in value.covers:
        cases = [value.cases[kind]]
    result = None
    for guard, case in cases:
        if isinstance(case, Number):
            x = cast(graph, case, kind)
            if result:
                node = graph.select(guard, x.node, result.node)
                x = make_number(kind, node, one_of(x.poly, result.poly))
            result = x
    return result


@dataclass
class Layout:
    """A form that holds each of some values, as a list of numbers, its leaves."""

    # For each key, the layouts of a tuple's elements, or else nothing.
    cases: dict[Hashable, list[Layout]]
    covers: frozenset[Kind]
    examples: dict[Hashable, Value] = field(compare=False)

    @staticmethod
    def of(values: Sequence[Value]) -> Layout:
        groups: dict[Hashable, list[Value]] = {}
        for value in values:
            for case in cases_of(value):
                groups.setdefault(key_of(case), []).append(case)
        cases = {}
        for key, group in groups.items():
            tuples = [case for case in group if isinstance(case, tuple)]
            cases[key] = [Layout.of(column) for column in zip(*tuples, strict=True)]
        covers = frozenset(
            kind
            for kind in groups
            if isinstance(kind, Kind) and all(can_cover(v, kind) for v in values)
        )
        return Layout(cases, covers, {key: group[0] for key, group in groups.items()})

    def kinds(self) -> Iterator[Kind]:
        """The kind of each leaf."""
        for key, elements in self.cases.items():
            if len(self.cases) > 1:
                yield BOOL
            if isinstance(key, Kind):
                yield key
            for element in elements:
                yield from element.kinds()

    def flatten(self, graph: Graph, value: Value) -> Iterator[Number | None]:
        """Gives None for a leaf that does not matter."""
        if isinstance(value, Mixed):
            cases = value.cases
        else:
            cases = {key_of(value): (graph.true, value)}
        for key, elements in self.cases.items():
            guard, case = cases.get(key, (graph.false, None))
            if len(self.cases) > 1:
                yield make_number(BOOL, guard) if cases else None
            if isinstance(key, Kind):
                case = cover(graph, value, key) if key in self.covers else case
                yield case if isinstance(case, Number) else None
            for position, element in enumerate(elements):
                part = case[position] if isinstance(case, tuple) else Mixed({})
                yield from element.flatten(graph, part)

    def rebuild(self, leaves: Iterator[Number]) -> Value:
        cases = {}
        for key, elements in self.cases.items():
            guard = next(leaves) if len(self.cases) > 1 else None
            case = self.examples[key]
            if isinstance(case, Number):
                case = next(leaves)
            elif isinstance(case, tuple):
                case = tuple(element.rebuild(leaves) for element in elements)
            if guard is None:
                return case
            cases[key] = guard.node, case
        return Mixed(cases, self.covers)


def leave_block(graph: Graph, value: Value) -> Value:
    """Invalidates the arrays that have ended with an inner block."""
    match value:
        case tuple():
            return tuple(leave_block(graph, element) for element in value)
        case Array():
            exists = graph.is_visible(value.node) or graph.can_hoist(value.node)
            if exists and all(map(graph.is_visible, value.subscripts)):
                return value
            location = (value.subscripts or [value.node])[-1].location
            return Invalid(
                f"holds an array from line {location.line}, which cannot outlive its "
                "branch or iteration; make the array before it",
                location,
            )
        case Mixed():
            cases: dict[Hashable, tuple[Node, Value]] = {}
            for guard, case in value.cases.values():
                case = leave_block(graph, case)
                if key_of(case) in cases:
                    # Two cases have become the same invalid one. It stands for all.
                    return case
                cases[key_of(case)] = guard, case
            return Mixed(cases, value.covers)
    return value
