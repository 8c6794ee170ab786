"""What an expression or a variable stands for during the translation."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from multiramp._error import SourceLocation
from multiramp._jit.bounds import Poly
from multiramp._jit.graph import Node
from multiramp._jit.kinds import Kind


@dataclass(frozen=True, eq=False)
class Number:
    kind: Kind
    node: Node
    # Equals an integer or a bool. It means nothing for a float.
    poly: Poly
    # The Python or NumPy scalar, if it is known.
    constant: Any = None
    # Polynomials that are not negative if this is true, and if it is false.
    if_true: Sequence[Poly] = ()
    if_false: Sequence[Poly] = ()


@dataclass(frozen=True, eq=False)
class Array:
    """A parameter or an allocation, or what leading subscripts select from one."""

    node: Node
    kind: Kind
    sizes: tuple[Number, ...]
    # Among the operands of the call; None for an allocation.
    position: int | None = None
    is_read_only: bool = False
    subscripts: tuple[Node, ...] = ()


@dataclass(frozen=True, eq=False)
class Static:
    """An object that exists only during the translation: a module, a function, a
    type, a string or None."""

    object: Any


@dataclass(frozen=True)
class Invalid:
    """What a variable holds when it is an error to use it."""

    reason: str
    location: SourceLocation | None = None


@dataclass(frozen=True, eq=False)
class Mixed:
    """A value whose type depends on the path that the program has taken.

    After `s = 0.0` and a loop with `s += x[i]` on float32, `s` is a float if the loop
    had no iterations, and a float32 otherwise. An operation on it is translated once
    for each case. But the next `s + x[i]` converts the float to float32 in any case,
    so the float32 case holds that conversion from the start: it covers the other.
    The loop then carries one number, and the guards are dead code.
    """

    # For each key, a guard and the value. Exactly one guard is true. With no cases
    # it is the value of a path that is never taken.
    cases: dict[Hashable, tuple[Node, Value]]
    # The kinds whose case holds every other number's conversion to that kind.
    covers: frozenset[Kind] = field(default_factory=frozenset)

    @property
    def has_only_numbers(self) -> bool:
        return all(isinstance(key, Kind) for key in self.cases)


Value: TypeAlias = Number | Array | Static | Invalid | Mixed | tuple["Value", ...]

NOTHING = Mixed({})
UNBOUND = Invalid("is used before it is assigned")


def key_of(value: Value) -> Hashable:
    """Values with equal keys differ only in numbers that the kernel computes."""
    match value:
        case Number():
            return value.kind
        case tuple():
            return len(value)
        case Static():
            return Static, id(value.object)
        case Array():
            return value.node, value.subscripts
    return value


def cases_of(value: Value) -> list[Value]:
    if isinstance(value, Mixed):
        return [case for _, case in value.cases.values()]
    return [value]


def describe(value: Value) -> str:
    match value:
        case Number():
            return f"a value of type {value.kind}"
        case Array():
            return "an array"
        case tuple():
            return "a tuple"
        case Static(None):
            return "None"
        case Static():
            return f"an object of type {type(value.object).__name__}"
    return "a value whose type depends on the data"
