"""Gives a function's value as results of the kernel, and puts it together again."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from multiramp._error import Error
from multiramp._jit import arrays
from multiramp._jit.context import Context
from multiramp._jit.graph import Node
from multiramp._jit.values import Array, Invalid, Mixed, Number, Static, Value
from multiramp._native import Buffer

# It takes the results of the kernel, and its operands.
Assembler = Callable[[list[Any], Sequence[Any]], Any]


def _take_array(results: list[Any], position: int) -> Any:
    """An array that is returned twice must be one object."""
    if isinstance(buffer := results[position], Buffer):
        is_on_host = buffer.device.info.backend == "cpu"
        results[position] = np.from_dlpack(buffer) if is_on_host else buffer.read()
    return results[position]


class Results:
    def __init__(self, c: Context, value: Value) -> None:
        self.c = c
        self.nodes: list[Node] = []
        self.as_numpy: list[bool] = []
        self.assemble = self._plan(value)
        self._is_plain = isinstance(value, Number) or (
            isinstance(value, Static) and value.object is None
        )

    def _add(self, node: Node, as_numpy: bool = False) -> int:
        self.nodes.append(node)
        self.as_numpy.append(as_numpy)
        return len(self.nodes) - 1

    def _plan(self, value: Value) -> Assembler:
        match value:
            case Number():
                position = self._add(value.node, not value.kind.is_python)
                return lambda results, _: results[position]
            case Static(returned):
                return lambda *_: returned
            case Array():
                return self._plan_array(value)
            case Invalid():
                raise Error(f"the result {value.reason}", value.location)
            case Mixed():
                cases = [(self._add(g), self._plan(v)) for g, v in value.cases.values()]
                return lambda results, operands: next(
                    case(results, operands) for guard, case in cases if results[guard]
                )
        elements = list(map(self._plan, value))
        return lambda results, operands: tuple(e(results, operands) for e in elements)

    def _plan_array(self, array: Array) -> Assembler:
        if array.subscripts:
            raise Error(
                "a row of an array cannot be returned", array.subscripts[-1].location
            )
        if (operand := array.position) is not None:
            return lambda _, operands: operands[operand]
        node = arrays.use_array(self.c, array).node
        position = self.nodes.index(node) if node in self.nodes else self._add(node)
        return lambda results, _: _take_array(results, position)

    def make_assembler(self) -> Callable[[Any, tuple[Any, ...], list[Any]], Any] | None:
        """None if the kernel's result is already the function's."""
        if self._is_plain:
            return None
        count, assemble = len(self.nodes), self.assemble

        def from_call(given: Any, arguments: tuple[Any, ...], passed: list[Any]) -> Any:
            results = list(given) if count > 1 else [given]
            return assemble(results, (*arguments, *passed))

        return from_call
