"""`jit`, which compiles a variant of a function for each kind of call."""

from __future__ import annotations

import functools
import inspect
import re
import types
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar, overload

from multiramp._compiler import default_jit, open_device
from multiramp._error import Error
from multiramp._jit.bounds import Poly
from multiramp._jit.context import Context
from multiramp._jit.emit import emit
from multiramp._jit.graph import Graph
from multiramp._jit.inputs import Inputs, is_changeable_number
from multiramp._jit.results import Results
from multiramp._jit.source import find_syntax, locate
from multiramp._jit.statements import Translator
from multiramp._native import (
    Device,
    Dispatcher,
    RemarkKind,
    Source,
    Variant,
    has_written_overlap,
)

P = ParamSpec("P")
R = TypeVar("R")
Inequality = list[tuple[int, list[tuple[int, int]]]]

# Beyond this, the oldest variant of a function is dropped.
MAX_VARIANTS = 64
EXPLAINED = RemarkKind.SCHEDULE, RemarkKind.LAUNCH, RemarkKind.SERIALIZED


@dataclass(frozen=True)
class Translation:
    source: Source
    context: Context
    inputs: Inputs
    results: Results
    written: list[int]
    has_overlap: bool


def encode(poly: Poly) -> Inequality:
    return [
        (coefficient, [symbol.source for symbol in monomial if symbol.source])
        for monomial, coefficient in poly.terms.items()
    ]


if TYPE_CHECKING:

    class _Callable(Dispatcher, Generic[P, R]):
        def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R: ...

else:
    # A class of the extension cannot be one of several bases.
    class _Callable(Dispatcher):
        __class_getitem__ = classmethod(types.GenericAlias)


class Function(_Callable[P, R]):
    """What `jit` returns. `__wrapped__` is the Python function."""

    __module__ = "multiramp"
    __qualname__: str

    def __init__(
        self, function: Callable[P, R], fastmath: bool, device: str | Device
    ) -> None:
        super().__init__()
        if isinstance(function, Function):
            function = function.__wrapped__
        if not isinstance(function, types.FunctionType):
            raise Error(f"jit needs a Python function, and not {function!r}")
        functools.update_wrapper(self, function)
        self.__wrapped__: types.FunctionType = function
        self.fastmath = fastmath
        self._device = device
        # The last object of each number that is compiled in, and those that changed.
        self._numbers: dict[Hashable, object] = {}
        self._changing: set[Hashable] = set()
        code = function.__code__
        if code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS):
            raise Error("parameters with * or ** are not supported", locate(code))
        self.arity = -1 if code.co_kwonlyargcount else code.co_argcount
        # The file may be edited before the first call.
        find_syntax(function)

    def explain(self, *args: P.args, **kwargs: P.kwargs) -> str:
        """Returns the schedule for a call with these arguments, without the call."""
        remarks = self.find_kernel(self._bind(args, kwargs)).remarks
        return Explanation(
            "\n".join(map(str, (r for r in remarks if r.kind in EXPLAINED)))
        )

    def source(self, *args: P.args, **kwargs: P.kwargs) -> Source:
        """Returns the MLIR that a call with these arguments is compiled from."""
        return self._translate(self._bind(args, kwargs), self._changing).source

    def __reduce__(self) -> str:
        return self.__qualname__

    def __repr__(self) -> str:
        return f"<jit function {self.__qualname__}>"

    def _bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
        """The value of each parameter, in order."""
        function = self.__wrapped__
        code = make_binder(function.__code__)
        binder = types.FunctionType(code, {}, None, function.__defaults__)
        binder.__kwdefaults__ = function.__kwdefaults__
        arguments: tuple[Any, ...] = binder(*args, **kwargs)
        return arguments

    def _translate(
        self, arguments: tuple[Any, ...], changing: set[Hashable]
    ) -> Translation:
        function = self.__wrapped__
        code = function.__code__
        if len(arguments) != code.co_argcount + code.co_kwonlyargcount:
            raise Error("the function's parameters have changed", locate(code))
        c = Context(Graph(locate(code)))
        inputs = Inputs(c, changing)
        pairs = zip(code.co_varnames, arguments, strict=False)
        variables = {name: inputs.declare(name, given) for name, given in pairs}
        try:
            results = Results(
                c, Translator(c, inputs, function).run(variables, self.fastmath)
            )
            written = [n for n, p in enumerate(c.graph.parameters) if p.data.is_written]
            has_overlap = has_written_overlap(written, *inputs.objects)
            name = re.sub(r"\W", "_", code.co_name, flags=re.ASCII)
            source = emit(
                f"jit_{name}", c.graph, results.nodes, c.prover, not has_overlap
            )
        except RecursionError:
            raise Error("the function is nested too deeply", locate(code)) from None
        return Translation(source, c, inputs, results, written, has_overlap)

    def _translate_for_call(self, arguments: tuple[Any, ...]) -> Translation:
        """Passes the numbers that change, unless the function needs a constant."""
        has_changed = False
        try:
            translation = self._translate(arguments, self._changing)
        except Error:
            if not self._changing:
                raise
            return self._translate(arguments, set())
        for key, lookup in translation.inputs.lookups.items():
            for found in filter(is_changeable_number, lookup.expected):
                if self._numbers.setdefault(key, found) is not found:
                    self._changing.add(key)
                    has_changed = True
        return self._translate_for_call(arguments) if has_changed else translation

    def _specialize(
        self, arguments: tuple[Any, ...]
    ) -> tuple[Variant, tuple[object, ...]]:
        """Compiles for a call that no variant suits. Also gives the globals to pass."""
        translation = self._translate_for_call(arguments)
        inputs, prover = translation.inputs, translation.context.prover
        kernel = default_jit().compile(translation.source, open_device(self._device))
        variant = Variant(
            kernel,
            tuple(inputs.objects),
            list(inputs.lookups.values()),
            list(map(encode, prover.strongest_assumptions())),
            list(map(encode, prover.missed)),
            translation.written,
            translation.has_overlap,
            translation.results.as_numpy,
            translation.results.make_assembler(),
        )
        self.add_variant(variant, MAX_VARIANTS)
        return variant, tuple(inputs.objects[len(arguments) :])


class Explanation(str):
    """Text that an interactive prompt shows as it is."""

    def __repr__(self) -> str:
        return str(self)


@functools.lru_cache(maxsize=256)
def make_binder(code: types.CodeType) -> types.CodeType:
    """The code of a function with the same parameters, which returns them all."""
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    listed = "".join(f"{name}, " for name in names)
    module = compile(f"lambda {listed}: ({listed})", "<jit>", "eval")
    binder: types.CodeType = module.co_consts[0]
    return binder.replace(
        co_name=code.co_name,
        co_qualname=code.co_qualname,
        co_argcount=code.co_argcount,
        co_posonlyargcount=code.co_posonlyargcount,
        co_kwonlyargcount=code.co_kwonlyargcount,
    )


@overload
def jit(
    function: Callable[P, R], fastmath: bool = False, device: str | Device = "cpu"
) -> Function[P, R]: ...
@overload
def jit(
    *, fastmath: bool = False, device: str | Device = "cpu"
) -> Callable[[Callable[P, R]], Function[P, R]]: ...
def jit(
    function: Callable[P, R] | None = None,
    fastmath: bool = False,
    device: str | Device = "cpu",
) -> Function[P, R] | Callable[[Callable[P, R]], Function[P, R]]:
    """Compiles a function of numbers and arrays when it is called.

    A call gives what the undecorated function gives on the same NumPy arrays, or
    raises an `Error` that names the line. Integers have at most 64 bits.

    `fastmath` lets sums and products of floats be reordered and fused. `device` is a
    `Device` or the name of one, such as "vulkan".
    """
    if function is None:
        return lambda decorated: Function(decorated, fastmath, device)
    return Function(function, fastmath, device)
