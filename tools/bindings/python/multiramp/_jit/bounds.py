"""Proves inequalities between integers, on conditions that a call can test.

Every integer of a program has a polynomial that equals it. Its symbols are inputs,
which are the sizes and the integer arguments, or else stand for a value of which
only bounds are known. In

    for i in range(n):
        y[i] = x[i * step + first]

the subscript is negative only if `i * step + first < 0`. The prover replaces `i`
by its lower bound 0, which is valid if `step >= 0`, and is left with `first >= 0`.
Both conditions are on inputs. If they hold for the call that is being compiled, the
code assumes them, and a later call that breaks one gets other code.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

INT64_MAX = 2**63 - 1
MAX_STEPS = 200
MAX_ALTERNATIVES = 16

_serials = itertools.count()


@dataclass(frozen=True)
class Bound:
    """A value is bounded by each of `polys`, or else by at least one of them."""

    polys: Sequence[Poly]
    each_holds: bool = False


@dataclass(eq=False)
class Symbol:
    low: int
    high: int
    # These refer only to inputs and to older symbols.
    lower: Bound | None = None
    upper: Bound | None = None
    # Of an input: the operand's position, and its dimension or -1 for its value.
    source: tuple[int, int] | None = None
    # An input's value in the call that is being compiled.
    actual: int = 0
    serial: int = field(default_factory=lambda: next(_serials))

    @property
    def poly(self) -> Poly:
        return Poly({(self,): 1})


Monomial = tuple[Symbol, ...]


class Poly:
    """A polynomial with integer coefficients. It never changes."""

    def __init__(self, terms: dict[Monomial, int]) -> None:
        self.terms = {monomial: c for monomial, c in terms.items() if c}

    @staticmethod
    def of(value: Poly | int) -> Poly:
        return value if isinstance(value, Poly) else Poly({(): value})

    def __add__(self, other: Poly | int) -> Poly:
        terms = dict(self.terms)
        for monomial, c in Poly.of(other).terms.items():
            terms[monomial] = terms.get(monomial, 0) + c
        return Poly(terms)

    def __neg__(self) -> Poly:
        return Poly({monomial: -c for monomial, c in self.terms.items()})

    def __sub__(self, other: Poly | int) -> Poly:
        return self + -other

    def __mul__(self, other: Poly | int) -> Poly:
        terms: dict[Monomial, int] = {}
        for first, c in self.terms.items():
            for second, d in Poly.of(other).terms.items():
                monomial = tuple(sorted(first + second, key=lambda s: s.serial))
                terms[monomial] = terms.get(monomial, 0) + c * d
        return Poly(terms)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    @cached_property
    def interval(self) -> tuple[int, int]:
        low = high = 0
        for monomial, c in self.terms.items():
            least = most = c
            for s in monomial:
                ends = least * s.low, least * s.high, most * s.low, most * s.high
                least, most = min(ends), max(ends)
            low, high = low + least, high + most
        return low, high

    @property
    def low(self) -> int:
        return self.interval[0]

    @property
    def high(self) -> int:
        return self.interval[1]

    @property
    def size(self) -> int:
        return sum(map(len, self.terms))

    @cached_property
    def unknowns(self) -> set[Symbol]:
        """The symbols that are not inputs."""
        return {s for monomial in self.terms for s in monomial if s.source is None}

    def is_within(self, low: int, high: int) -> bool:
        return low <= self.low and self.high <= high

    def evaluate(self) -> int:
        """The value, in the call that is being compiled, of a polynomial of inputs."""
        return sum(c * math.prod(s.actual for s in m) for m, c in self.terms.items())

    def split(self, symbol: Symbol) -> list[Poly]:
        """The coefficient of each power of `symbol`, from the zeroth on."""
        powers: list[dict[Monomial, int]] = []
        for monomial, c in self.terms.items():
            power = monomial.count(symbol)
            powers += [{} for _ in range(power + 1 - len(powers))]
            powers[power][tuple(s for s in monomial if s is not symbol)] = c
        return list(map(Poly, powers))


def unknown(
    low: int, high: int, lower: Bound | None = None, upper: Bound | None = None
) -> Poly:
    return Symbol(low, high, lower, upper).poly


def one_of(*polys: Poly) -> Poly:
    """A value that equals one of these."""
    if len(set(polys)) == 1:
        return polys[0]
    low, high = min(p.low for p in polys), max(p.high for p in polys)
    return unknown(low, high, Bound(polys), Bound(polys))


def extreme(first: Poly, second: Poly, is_maximum: bool) -> Poly:
    pick = max if is_maximum else min
    both = first, second
    low, high = pick(first.low, second.low), pick(first.high, second.high)
    return unknown(low, high, Bound(both, is_maximum), Bound(both, not is_maximum))


@dataclass(frozen=True)
class Claim:
    """That none of `polys` is negative, where none of `facts` is."""

    polys: Sequence[Poly]
    facts: Sequence[Poly]


# The conditions on inputs that a proof needs, or None if there is no proof.
Proof = frozenset[Poly] | None


def _combine(proofs: Iterable[Proof]) -> Proof:
    conditions: frozenset[Poly] = frozenset()
    for proof in proofs:
        if proof is None:
            return None
        conditions |= proof
    return conditions


def _first(proofs: Iterable[Proof]) -> Proof:
    return next((proof for proof in proofs if proof is not None), None)


class _Search:
    """One bounded attempt at a proof."""

    def __init__(self, facts: Sequence[Poly], may_assume: bool) -> None:
        self.facts = facts
        self.may_assume = may_assume
        self.steps = MAX_STEPS
        self.false_conditions: set[Poly] = set()

    def prove_with_facts(self, poly: Poly) -> Proof:
        related = (fact for fact in self.facts if fact.unknowns & poly.unknowns)
        goals = itertools.chain([poly], (poly - fact for fact in related))
        return _first(map(self.prove, goals))

    def prove(self, poly: Poly) -> Proof:
        if poly.low >= 0:
            return frozenset()
        self.steps -= 1
        if poly.high < 0 or self.steps < 0:
            return None
        if any((poly - fact).low >= 0 for fact in self.facts):
            return frozenset()
        if not poly.unknowns:
            return self.assume(poly)
        newest = max(poly.unknowns, key=lambda s: s.serial)
        conditions, bound = self.eliminate(poly, newest)
        proofs = map(self.prove, bound.polys)
        return _combine(
            [conditions, _first(proofs) if bound.each_holds else _combine(proofs)]
        )

    def assume(self, poly: Poly) -> Proof:
        # A call computes with 64-bit coefficients. A smaller constant only asks more.
        poly -= max(poly.terms.get((), 0) - INT64_MAX, 0)
        if not self.may_assume or max(map(abs, poly.terms.values())) > INT64_MAX:
            return None
        if poly.evaluate() >= 0:
            return frozenset([poly])
        self.false_conditions.add(poly)
        return None

    def eliminate(self, poly: Poly, symbol: Symbol) -> tuple[frozenset[Poly], Bound]:
        """A lower bound of `poly` without `symbol`, and the conditions for it."""
        rest, *factors = poly.split(symbol)
        is_linear = len(factors) == 1
        signs = [-1] if not is_linear else [1, -1]
        if is_linear and not factors[0].unknowns and factors[0].evaluate() < 0:
            signs.reverse()
        for sign in signs if is_linear or symbol.low >= 0 else []:
            conditions = _combine(self.prove(factor * sign) for factor in factors)
            if conditions is None:
                continue
            bound = symbol.lower if sign > 0 else symbol.upper
            bound = bound or Bound([Poly.of(symbol.low if sign > 0 else symbol.high)])
            polys = [_substitute([rest, *factors], end) for end in bound.polys]
            return conditions, Bound(polys, bound.each_holds)
        return frozenset(), Bound([rest + (poly - rest).low])


def _substitute(coefficients: Sequence[Poly], value: Poly) -> Poly:
    total = Poly({})
    for coefficient in reversed(coefficients):
        total = total * value + coefficient
    return total


class Prover:
    """The proofs of one translation, and all conditions that they rely on."""

    def __init__(self) -> None:
        self.assumed: set[Poly] = set()
        # Conditions that are false for this call, and would have helped a proof.
        self.missed: set[Poly] = set()

    def proves(self, claim: Claim, may_assume: bool = True) -> bool:
        proof = _combine(self._prove(p, claim.facts, may_assume) for p in claim.polys)
        self.assumed |= proof or set()
        return proof is not None

    def _prove(self, poly: Poly, facts: Sequence[Poly], may_assume: bool) -> Proof:
        proof = _Search(facts, may_assume=False).prove_with_facts(poly)
        if proof is None and may_assume:
            search = _Search(facts, may_assume=True)
            proof = search.prove_with_facts(poly)
            if proof is None:
                self.missed |= search.false_conditions
        return proof

    def bound_carried(
        self, carried: Symbol, first: Poly, following: Poly, loop: Loop
    ) -> None:
        """Bounds a value that is `first`, and then `following` after each iteration.

        An iteration may add to the value, or replace it by one that does not depend
        on it. So `count += 1` ends at no more than the number of iterations.
        """
        carried.lower = self._bound_below(carried, first, following, loop, 1)
        carried.upper = self._bound_below(carried, first, following, loop, -1)

    def _bound_below(
        self, carried: Symbol, first: Poly, following: Poly, loop: Loop, sign: int
    ) -> Bound | None:
        search = _Search([], may_assume=True)
        starts, steps = {first * sign: None}, {Poly({}): None}
        pending = [following * sign]
        conditions: set[Poly] = set()
        while pending:
            poly = pending.pop()
            search.steps -= 1
            if search.steps < 0:
                return None
            inner = [s for s in poly.unknowns - {carried} if s.serial > loop.serial]
            if inner:
                newest = max(inner, key=lambda s: s.serial)
                needed, bound = search.eliminate(poly, newest)
                conditions |= needed
                pending += bound.polys[:1] if bound.each_holds else bound.polys
            elif carried not in poly.unknowns:
                starts[poly] = None
            elif carried in (step := poly - carried.poly * sign).unknowns:
                return None
            elif step.low < 0:
                steps[step] = None
        if len(starts) * len(steps) > MAX_ALTERNATIVES:
            return None
        self.assumed |= conditions
        return Bound([(a + loop.trips * b) * sign for a in starts for b in steps])

    def strongest_assumptions(self) -> list[Poly]:
        """Of conditions that differ only in their constant, one implies the others."""
        least: dict[Poly, int] = {}
        for poly in self.assumed:
            constant = poly.terms.get((), 0)
            rest = poly - constant
            least[rest] = min(constant, least.get(rest, constant))
        return [rest + constant for rest, constant in least.items()]


@dataclass(frozen=True)
class Loop:
    """A loop that is about to begin. The symbols of its body are newer than it."""

    # No fewer than the iterations that can precede the current one.
    trips: Poly
    serial: int = field(default_factory=lambda: next(_serials))
