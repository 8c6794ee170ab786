"""Records a program from Python calls, for authors of languages."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from multiramp._blocks import open_block
from multiramp._error import SourceLocation
from multiramp._native import (
    DYNAMIC,
    Access,
    ArrayHandle,
    Barrier,
    FloatMode,
    Op,
    Order,
    Query,
    Recorder,
    Shuffle,
    Source,
    ValueHandle,
    to_scalar_type,
)
from multiramp._recording import Recording
from multiramp._traced import (
    Array,
    Operand,
    TypeLike,
    Value,
    Variable,
    lower,
    lower_all,
    refuse,
)

# A rank, or sizes of which None is any size.
Extents: TypeAlias = int | Sequence[int | None]
# An end, or the arguments of a `range`.
Bounds: TypeAlias = "Operand | Sequence[Operand]"
Lanes: TypeAlias = int | Sequence[int]
Lowered: TypeAlias = ValueHandle | float


def to_float_mode(mode: FloatMode | str) -> FloatMode:
    modes = {name.lower(): one for name, one in FloatMode.__members__.items()}
    if not isinstance(mode, FloatMode) and mode not in modes:
        refuse(f"unknown float mode {mode!r}; the modes are {', '.join(modes)}")
    return mode if isinstance(mode, FloatMode) else modes[mode]


def _to_sizes(extents: Extents) -> list[int]:
    if isinstance(extents, int):
        if not 0 <= extents <= 64:
            refuse(f"a rank must be from 0 to 64, and not {extents}")
        return [DYNAMIC] * extents
    return [DYNAMIC if size is None else size for size in extents]


class Builder:
    """Records one function, in the order of the calls. `JIT.compile` takes it.

        b = Builder("saxpy")
        a, x, y = b.scalar(f32), b.input(f32, 1), b.output(f32, 1)
        with b.loop(y.shape[0]) as i:
            y[i] += a * x[i]

    Operands must have the same type, which a Python number takes. A misuse raises
    `Error` at once, after which the Builder refuses everything. Errors and remarks
    name the line of Python that made the call, unless `at` gives another.
    """

    __module__ = "multiramp"

    def __init__(self, name: str, float_mode: FloatMode | str = "exact") -> None:
        self._start(Recorder(name, to_float_mode(float_mode)), float_mode)

    def _start(self, recorder: Recorder, float_mode: FloatMode | str) -> Self:
        self._recording = Recording(recorder)
        self._float_mode = to_float_mode(float_mode)
        self._source: Source | None = None
        return self

    @classmethod
    def function(cls, name: str, float_mode: FloatMode | str = "exact") -> Self:
        """Starts a function that other Builders `call`, on arrays of any layout."""
        recorder = Recorder.function(name, to_float_mode(float_mode))
        return cls.__new__(cls)._start(recorder, float_mode)

    @classmethod
    def hand_scheduled(
        cls,
        name: str,
        float_mode: FloatMode | str = "exact",
        group_size: int | Sequence[int] | None = None,
    ) -> Self:
        """Starts the code of one work-item, for `Queue.launch`."""
        recorder = Recorder.hand_scheduled(name, to_float_mode(float_mode), group_size)
        return cls.__new__(cls)._start(recorder, float_mode)

    @property
    def _recorder(self) -> Recorder:
        return self._recording.begin_call()

    def _lower(self, operand: Operand) -> Lowered:
        return lower(self._recording, operand)

    def _lower_all(self, operands: Sequence[Operand]) -> list[Lowered]:
        return lower_all(self._recording, operands)

    def _value(self, handle: ValueHandle) -> Value:
        return Value(self._recording, handle)

    def _array(self, handle: ArrayHandle) -> Array:
        return Array(self._recording, handle)

    def finish(self) -> Source:
        """Returns the program, whose `str` is MLIR. Nothing can be added afterwards."""
        if self._source is None:
            self._source = self._recorder.finish()
        return self._source

    def fail(self, message: str) -> NoReturn:
        """Raises an error of your own, as a misuse of the Builder does."""
        self._recording.fail(message)

    @contextmanager
    def at(self, file: str, line: int, column: int = 0) -> Iterator[None]:
        """The calls in the block come from this place in your language's source."""
        outer = self._recording.location
        self._recording.location = SourceLocation(file, line, column)
        try:
            yield
        finally:
            self._recording.location = outer

    @contextmanager
    def float_mode(self, mode: FloatMode | str) -> Iterator[None]:
        """The operations in the block have this mode."""
        outer, self._float_mode = self._float_mode, to_float_mode(mode)
        self._recorder.set_float_mode(self._float_mode)
        yield
        self._float_mode = outer
        self._recorder.set_float_mode(outer)

    # Parameters, in the order of a call's arguments, and results.

    def parameter(
        self,
        type: TypeLike,
        extents: Extents,
        access: Access,
        name: str = "",
        *,
        order: Order = Order.ROW_MAJOR,
        strides: Sequence[int | None] = (),
        noalias: bool = False,
    ) -> Array:
        """Declares an array of a rank, or of sizes of which None is any size.

        `strides` fixes those of a strided array, in elements. `noalias` promises that
        no byte which the kernel writes is shared with another argument.
        """
        order = Order.STRIDED if strides else order
        sizes, fixed = _to_sizes(extents), _to_sizes(strides)
        element = to_scalar_type(type)
        return self._array(
            self._recorder.parameter(
                element, sizes, access, name, order, fixed, noalias
            )
        )

    def input(
        self, type: TypeLike, extents: Extents, name: str = "", **options: Any
    ) -> Array:
        """Declares an array that the kernel only reads. See `parameter`."""
        return self.parameter(type, extents, Access.READ, name, **options)

    def output(
        self, type: TypeLike, extents: Extents, name: str = "", **options: Any
    ) -> Array:
        """Declares an array that the kernel may write and read. See `parameter`."""
        return self.parameter(type, extents, Access.READ_WRITE, name, **options)

    def scalar(self, type: TypeLike, name: str = "") -> Value:
        """Declares a number. The option `constants` can fix it by its name."""
        return self._value(self._recorder.scalar(to_scalar_type(type), name))

    def result(self, *values: Operand | Array) -> None:
        """Adds results, outside all blocks. A call returns an array as a `Buffer`."""
        for value in values:
            if isinstance(value, Array):
                self._recorder.array_result(value._use())
            else:
                operand = self._lower(value)
                self._recorder.result(operand)

    def call(self, function: Builder, *arguments: Operand | Array) -> Any:
        """Ends and calls a `Builder.function`. Gives None, its result or a tuple."""
        lowered = [
            a._use() if isinstance(a, Array) else self._lower(a) for a in arguments
        ]
        results = tuple(
            self._array(one) if isinstance(one, ArrayHandle) else self._value(one)
            for one in self._recorder.call(function._recorder, lowered)
        )
        return results if len(results) > 1 else next(iter(results), None)

    # Values and memory.

    def constant(self, type: TypeLike, number: Operand) -> Value:
        """Gives a literal an explicit type."""
        literal = self._lower(number)
        return self._value(self._recorder.constant(to_scalar_type(type), literal))

    def apply(self, op: Op, *operands: Operand) -> Value:
        """Any operation, also of literals alone."""
        lowered = self._lower_all(operands)
        return self._value(self._recorder.apply(op, lowered))

    def variable(self, initial: Operand, type: TypeLike | None = None) -> Variable:
        """Creates a number that can change. By default a literal has 64 bits."""
        operand = self._lower(initial if type is None else self.constant(type, initial))
        return Variable(self._recording, self._recorder.variable(operand))

    def scratch(self, type: TypeLike, *sizes: Operand) -> Array:
        """Creates an array of zeros, which lives until the end of the current block."""
        lowered = self._lower_all(sizes)
        return self._array(self._recorder.scratch(to_scalar_type(type), lowered))

    def table(self, elements: ArrayLike) -> Array:
        """Compiles a read-only copy of an array into the program."""
        array = np.asarray(elements)
        type = to_scalar_type(array.dtype)
        return self._array(self._recorder.table(type, array.shape, array.tobytes()))

    def atomic(
        self,
        array: Array,
        subscripts: Operand | Sequence[Operand],
        op: Op,
        value: Operand,
    ) -> Value:
        """Atomically makes an element `op(element, value)`, and gives its old value."""
        place, operand = array._lower_element(subscripts), self._lower(value)
        return self._value(self._recorder.atomic(array._use(), place, op, operand))

    def compare_and_swap(
        self,
        array: Array,
        subscripts: Operand | Sequence[Operand],
        expected: Operand,
        desired: Operand,
    ) -> Value:
        """Stores `desired` if the element has the bits of `expected`. Gives the old."""
        place = array._lower_element(subscripts)
        old, new = self._lower_all([expected, desired])
        return self._value(
            self._recorder.compare_and_swap(array._use(), place, old, new)
        )

    # Control flow.

    def _lower_bounds(self, bounds: Bounds) -> tuple[Lowered, Lowered, Lowered]:
        if isinstance(bounds, range):
            bounds = bounds.start, bounds.stop, bounds.step
        given = list(bounds) if isinstance(bounds, Sequence) else [bounds]
        if not 1 <= len(given) <= 3:
            self.fail("a loop takes an end, or a begin, an end and optionally a step")
        begin, end, step = self._lower_all([0, *given, 1][len(given) > 1 :][:3])
        return begin, end, step

    @contextmanager
    def loop(self, *bounds: Operand, lanes: Lanes = ()) -> Iterator[Value]:
        """A loop over `range(*bounds)`, in order. It gives its counter.

        A negative step must be a literal. `lanes` is a request, which never changes
        the result.
        """
        lowered, counts = self._lower_bounds(bounds), np.atleast_1d(lanes).tolist()
        counter = self._recorder.begin_loop(lowered, counts)
        with open_block(self._recording, True, [counter]) as counters:
            yield counters[0]
        self._recorder.end_loop()

    @contextmanager
    def parallel(self, *ranges: Bounds, lanes: Lanes = ()) -> Iterator[Any]:
        """A loop whose iterations may run at once. It gives a counter for each range.

        A range is an end, or a tuple of the arguments of `range`. The result is that
        of running in order, except for the order of atomics and reductions.
        """
        lowered, counts = (
            list(map(self._lower_bounds, ranges)),
            np.atleast_1d(lanes).tolist(),
        )
        handles = self._recorder.begin_parallel(lowered, counts)
        with open_block(self._recording, True, handles) as counters:
            yield counters[0] if len(counters) == 1 else tuple(counters)
        self._recorder.end_parallel()

    @contextmanager
    def loop_while(self, condition: Callable[[], Operand]) -> Iterator[None]:
        """A loop that computes `condition()` before each iteration."""
        if not callable(condition):
            self.fail("the condition is computed again and again; write `lambda: ...`")
        self._recorder.begin_while()
        with open_block(self._recording, True):
            holds = self._lower(condition())
            self._recorder.begin_do(holds)
            yield
        self._recorder.end_while()

    @contextmanager
    def when(self, condition: Operand) -> Iterator[None]:
        """A block that runs if `condition` holds."""
        holds = self._lower(condition)
        self._recorder.begin_if(holds)
        with open_block(self._recording, False):
            yield
        self._recording.begin_call()
        self._recording.is_branch_pending = True

    @contextmanager
    def otherwise(self) -> Iterator[None]:
        """A block that runs if that of the `when` just before it does not."""
        if not self._recording.is_branch_pending:
            self.fail("`otherwise` must come directly after a `when` block")
        self._recording.is_branch_pending = False
        self._recorder.begin_else()
        with open_block(self._recording, False):
            yield
        self._recorder.end_if()

    def break_loop(self) -> None:
        """Leaves the innermost loop, which must not be parallel."""
        self._recorder.break_loop()

    def continue_loop(self) -> None:
        """Skips the rest of this iteration of the innermost loop."""
        self._recorder.continue_loop()

    def assert_that(self, condition: Operand, message: str) -> None:
        """Fails the call with `message` unless `condition` holds."""
        holds = self._lower(condition)
        self._recorder.assert_that(holds, message)

    def print(self, format: str, *values: Operand) -> None:
        """Writes a line to the standard error stream, on the CPU. `{}` is a value."""
        lowered = self._lower_all(values)
        self._recorder.print(format, lowered)

    def reduce(
        self,
        variable: Variable,
        combine: Op | Callable[[Value, Value], Operand],
        value: Operand,
    ) -> None:
        """Makes `variable` `combine(variable, value)`: in a parallel loop, a reduction.

        A function of yours must then be associative and commutative, and must be the
        variable's only update, directly in the loop.
        """
        if not isinstance(combine, Op):
            return self.reduce_jointly(
                [variable], lambda x, y: [combine(x[0], y[0])], [value]
            )
        operand = self._lower(value)
        self._recorder.reduce(variable._handle, combine, operand)

    def reduce_jointly(
        self,
        variables: Sequence[Variable],
        combine: Callable[[Sequence[Value], Sequence[Value]], Sequence[Operand]],
        values: Sequence[Operand],
    ) -> None:
        """Like `reduce`, for several variables at once, as in an arg-max."""
        lowered, count = self._lower_all(values), len(variables)
        handles = self._recorder.begin_combiner([v._handle for v in variables], lowered)
        operands = tuple(map(self._value, handles))
        combined = self._lower_all(combine(operands[:count], operands[count:]))
        self._recorder.end_combiner(combined)

    # Hand-scheduled kernels.

    def query(self, what: Query, axis: int = 0) -> Value:
        """An id or a size of this work-item, its group or its grid, as an index."""
        return self._value(self._recorder.query(what, axis))

    def local(self, type: TypeLike, *sizes: int) -> Array:
        """Creates an array that the work-items of a group share."""
        return self._array(self._recorder.local(to_scalar_type(type), sizes))

    def barrier(self, scope: Barrier = Barrier.GROUP) -> None:
        """Waits until all work-items of the group or the sub-group have reached it."""
        self._recorder.barrier(scope)

    def shuffle(self, mode: Shuffle, value: Operand, n: Operand) -> Value:
        """The `value` of another work-item of the sub-group."""
        given, lane = self._lower_all([value, n])
        return self._value(self._recorder.shuffle(mode, given, lane))
