"""What a function takes from outside: its arguments, and the names that it reads.

Each name becomes a lookup, which every call repeats. An array is passed to the
kernel. Any other object is compiled in, and the code is used only while the name
still has that object. A number that has been seen to change is passed too.
"""

import types
from collections.abc import Container, Hashable
from typing import Any, NamedTuple

import numpy as np

from multiramp._error import Error
from multiramp._jit.bounds import Symbol
from multiramp._jit.context import Context
from multiramp._jit.emit import Declaration
from multiramp._jit.graph import Form, Node
from multiramp._jit.joins import make_number
from multiramp._jit.kinds import INT, NUMPY_KINDS, Kind, find_kind
from multiramp._jit.values import Array, Number, Static, Value
from multiramp._native import OperandForm, OperandInfo, ScalarType

ELEMENT_KINDS = {kind.type: kind for kind in NUMPY_KINDS.values()}
ABSENT = object()


class Lookup(NamedTuple):
    holder: object
    name: str
    is_attribute: bool
    is_passed: bool
    # The object that the name must have. It is empty if there must be none.
    expected: list[object]


def is_changeable_number(found: object) -> bool:
    return (kind := find_kind(found)) is not None and not kind.is_bool


class Inputs:
    def __init__(self, c: Context, changing: Container[Hashable]) -> None:
        self.c = c
        # The keys of the numbers that are passed.
        self.changing = changing
        # The object for each parameter of the kernel.
        self.objects: list[object] = []
        self.lookups: dict[Hashable, Lookup] = {}
        self.values: dict[Hashable, Value | None] = {}

    def declare(self, name: str, given: object) -> Value:
        """Adds a parameter to the kernel."""
        try:
            info = OperandInfo(given)
        except Error as error:
            self.c.refuse(f"'{name}' {error.message}")
        is_array = info.form is OperandForm.ARRAY
        kind = ELEMENT_KINDS.get(info.type) if is_array else find_kind(given)
        if kind is None:
            self.c.refuse(f"'{name}' has the type {info.type.name}, which NumPy lacks")
        if kind is INT and info.type is not ScalarType.INDEX:
            self.c.refuse(f"'{name}' is an integer of more than 64 bits")
        graph, position = self.c.graph, len(self.objects)
        declaration = Declaration(
            name, len(info.sizes) if is_array else None, info.strides
        )
        node = Node(Form.PARAMETER, kind.type, [], graph.location, declaration)
        graph.parameters.append(node)
        self.objects.append(given)
        if is_array:
            sizes = tuple(
                self._declare_size(node, position, dimension, size)
                for dimension, size in enumerate(info.sizes)
            )
            return Array(node, kind, sizes, position, info.read_only)
        return self._declare_number(node, kind, position, given)

    def _declare_size(
        self, array: Node, position: int, dimension: int, size: int
    ) -> Number:
        with self.c.graph.inside(self.c.graph.root):
            node = self.c.graph.add(Form.SIZE, INT.type, array, data=dimension)
        symbol = Symbol(0, INT.high, source=(position, dimension), actual=size)
        return make_number(INT, node, symbol.poly)

    def _declare_number(
        self, node: Node, kind: Kind, position: int, given: Any
    ) -> Number:
        if not kind.is_integer or kind.high > INT.high:
            return make_number(kind, node)
        symbol = Symbol(kind.low, kind.high, source=(position, -1), actual=int(given))
        return make_number(kind, node, symbol.poly)

    def look_up(
        self, holder: Any, name: str, is_attribute: bool, label: str = ""
    ) -> Value | None:
        """Reads an attribute, or an item of a dictionary. None if there is none."""
        if type(holder) is types.ModuleType and name in vars(holder):
            holder, is_attribute = vars(holder), False
        key = id(holder), name, is_attribute
        if key in self.values:
            return self.values[key]
        found = self._fetch(holder, name) if is_attribute else holder.get(name, ABSENT)
        is_passed = hasattr(type(found), "__dlpack__") or (
            key in self.changing and is_changeable_number(found)
        )
        expected = [] if found is ABSENT or is_passed else [found]
        self.lookups[key] = Lookup(holder, name, is_attribute, is_passed, expected)
        if is_passed:
            self.values[key] = self.declare(label or name, found)
        else:
            self.values[key] = (
                None if found is ABSENT else self.wrap(label or name, found)
            )
        return self.values[key]

    @staticmethod
    def _fetch(holder: object, name: str) -> object:
        try:
            return getattr(holder, name, ABSENT)
        except ValueError:  # The cell of a closure is empty.
            return ABSENT

    def wrap(self, name: str, found: object) -> Value:
        """An object that is compiled in."""
        if isinstance(found, int | float | complex | np.generic):
            return self.c.constant(found)
        if type(found) is tuple:
            return tuple(self.wrap(name, element) for element in found)
        if hasattr(type(found), "__dlpack__"):
            # Its elements can change, so it is passed, from a dictionary of its own.
            return self.look_up({name: found}, name, is_attribute=False) or ()
        return Static(found)
