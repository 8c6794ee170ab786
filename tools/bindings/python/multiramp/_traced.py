"""The values, variables and arrays of a program that a Builder is recording."""

from __future__ import annotations

import abc
import numbers
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from multiramp._error import Error, SourceLocation
from multiramp._native import ArrayHandle, Op, ScalarType, ValueHandle, to_scalar_type
from multiramp._recording import Recording, find_user_frame

TypeLike: TypeAlias = ScalarType | DTypeLike
Operand: TypeAlias = "Scalar | float | np.number[Any] | np.bool_"
Subscript: TypeAlias = "Operand | slice"
FLOAT_TYPES = ScalarType.F16, ScalarType.BF16, ScalarType.F32, ScalarType.F64


def refuse(message: str) -> NoReturn:
    frame = find_user_frame()
    raise Error(message, SourceLocation(frame.f_code.co_filename, frame.f_lineno or 0))


def lower(recording: Recording, operand: Operand) -> ValueHandle | float:
    """The operand as the recorder takes it. A Python or NumPy number is a literal."""
    recording.note_use(operand)
    if isinstance(operand, Scalar):
        return operand._read()
    if isinstance(operand, np.generic) and isinstance(
        item := operand.item(), float | int
    ):
        return lower(recording, item)
    if isinstance(operand, int) and not -(2**63) <= operand < 2**64:
        recording.fail(f"the literal {operand} has more than 64 bits")
    if not isinstance(operand, float | int):
        recording.fail(f"a value or a number is needed here, and not {operand!r}")
    return operand


def lower_all(
    recording: Recording, operands: Sequence[Operand]
) -> list[ValueHandle | float]:
    return [lower(recording, operand) for operand in operands]


def apply(op: Op, *operands: Operand) -> Value:
    """Applies `op` in the Builder of the operands, of which one must be traced."""
    for operand in operands:
        if isinstance(operand, Scalar):
            recording = operand._recording
            lowered = lower_all(recording, operands)
            return Value(recording, recording.begin_call().apply(op, lowered))
    refuse("at least one operand must be a traced value; see Builder.constant")


class Traced:
    """Something that has a value only when the kernel runs."""

    # NumPy's scalars then leave their operators to ours.
    __array_ufunc__ = None

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._scope = recording.scopes[-1]

    def __bool__(self) -> NoReturn:
        refuse(
            "Python cannot branch on a traced value. For `if`, write "
            "`with b.when(condition):` or `ops.select`; for `while`, "
            "`with b.loop_while(lambda: condition):`; for `and`, `or` and `not`, "
            "`&`, `|` and `~`; for `min` and `max`, `ops.minimum` and `ops.maximum`"
        )


def _check_operator(operand: Scalar, op: Op) -> None:
    if op is Op.DIV and operand.type not in FLOAT_TYPES:
        operand._recording.fail(
            "`/` needs floats; for integers write `//` or `ops.div`"
        )


def _binary(op: Op, is_reflected: bool = False) -> Callable[[Scalar, Operand], Value]:
    def method(self: Scalar, other: Operand) -> Value:
        if not isinstance(other, Scalar | numbers.Real | np.bool_):
            return NotImplemented  # type: ignore[no-any-return]
        _check_operator(self, op)
        return apply(op, other, self) if is_reflected else apply(op, self, other)

    return method


class Scalar(Traced, abc.ABC):
    """A `Value` or a `Variable`. `//` and `%` round down, as Python's do."""

    @property
    @abc.abstractmethod
    def type(self) -> ScalarType: ...

    @abc.abstractmethod
    def _read(self) -> ValueHandle: ...

    def cast(self, type: TypeLike, *, saturate: bool = False) -> Value:
        """Converts as C++ does, but a float saturates, and NaN gives 0. With
        `saturate`, so does an integer that the type cannot hold."""
        operand = lower(self._recording, self)
        recorder = self._recording.begin_call()
        convert = recorder.saturating_cast if saturate else recorder.cast
        return Value(self._recording, convert(to_scalar_type(type), operand))

    def bitcast(self, type: TypeLike) -> Value:
        """The same bits as another type of the same size."""
        operand = lower(self._recording, self)
        handle = self._recording.begin_call().bitcast(to_scalar_type(type), operand)
        return Value(self._recording, handle)

    def __index__(self) -> NoReturn:
        refuse(
            "a traced value is no Python integer. For `for i in range(n)`, write "
            "`with b.loop(n) as i:`; for `int(x)`, `x.cast(type)`"
        )

    def __float__(self) -> NoReturn:
        refuse(
            "a traced value is no Python float. For the functions of `math`, use those "
            "of `multiramp.ops`; for `float(x)`, write `x.cast(type)`"
        )

    def __neg__(self) -> Value:
        return apply(Op.NEG, self)

    def __pos__(self) -> Value:
        return Value(self._recording, self._read())

    def __abs__(self) -> Value:
        return apply(Op.ABS, self)

    def __invert__(self) -> Value:
        return apply(Op.NOT, self)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.type.name.lower()}>"

    __add__, __radd__ = _binary(Op.ADD), _binary(Op.ADD, True)
    __sub__, __rsub__ = _binary(Op.SUB), _binary(Op.SUB, True)
    __mul__, __rmul__ = _binary(Op.MUL), _binary(Op.MUL, True)
    __truediv__, __rtruediv__ = _binary(Op.DIV), _binary(Op.DIV, True)
    __floordiv__, __rfloordiv__ = _binary(Op.FLOOR_DIV), _binary(Op.FLOOR_DIV, True)
    __mod__, __rmod__ = _binary(Op.MOD), _binary(Op.MOD, True)
    __pow__, __rpow__ = _binary(Op.POW), _binary(Op.POW, True)
    __and__, __rand__ = _binary(Op.AND), _binary(Op.AND, True)
    __or__, __ror__ = _binary(Op.OR), _binary(Op.OR, True)
    __xor__, __rxor__ = _binary(Op.XOR), _binary(Op.XOR, True)
    __lshift__, __rlshift__ = _binary(Op.SHL), _binary(Op.SHL, True)
    __rshift__, __rrshift__ = _binary(Op.SHR), _binary(Op.SHR, True)
    __lt__, __le__ = _binary(Op.LT), _binary(Op.LE)
    __gt__, __ge__ = _binary(Op.GT), _binary(Op.GE)
    __eq__, __ne__ = _binary(Op.EQ), _binary(Op.NE)  # type: ignore[assignment]
    __hash__ = object.__hash__


class Value(Scalar):
    """A number that never changes. It lives until the end of its loop or branch."""

    __module__ = "multiramp"

    def __init__(self, recording: Recording, handle: ValueHandle) -> None:
        super().__init__(recording)
        self._handle = handle

    @property
    def type(self) -> ScalarType:
        return self._handle.type

    def _read(self) -> ValueHandle:
        return self._handle


def _update(op: Op) -> Callable[[Variable, Operand], Variable]:
    def method(self: Variable, other: Operand) -> Variable:
        _check_operator(self, op)
        operand = lower(self._recording, other)
        self._recording.begin_call().reduce(self._handle, op, operand)
        return self

    return method


class Variable(Scalar):
    """A number that can change. Assign to its `value`, or update it, as by `+=`.

    A parallel loop may change a variable from outside it only by a reduction: `+=`,
    `-=`, `*=`, `&=`, `|=`, `^=` or `Builder.reduce`.
    """

    __module__ = "multiramp"

    def __init__(self, recording: Recording, handle: ArrayHandle) -> None:
        super().__init__(recording)
        self._handle = handle

    @property
    def type(self) -> ScalarType:
        return self._handle.type

    def _read(self) -> ValueHandle:
        return self._recording.begin_call().load(self._handle, [])

    @property
    def value(self) -> Value:
        """What it holds at this point of the program."""
        return Value(self._recording, self._read())

    @value.setter
    def value(self, new: Operand) -> None:
        operand = lower(self._recording, new)
        self._recording.begin_call().store(self._handle, [], operand)

    __itruediv__ = _update(Op.DIV)
    __iadd__, __isub__, __imul__ = _update(Op.ADD), _update(Op.SUB), _update(Op.MUL)
    __ifloordiv__, __imod__ = _update(Op.FLOOR_DIV), _update(Op.MOD)
    __iand__, __ior__, __ixor__ = _update(Op.AND), _update(Op.OR), _update(Op.XOR)
    __ilshift__, __irshift__, __ipow__ = (
        _update(Op.SHL),
        _update(Op.SHR),
        _update(Op.POW),
    )


class Array(Traced):
    """A parameter, a scratch array, a table, local memory or a view of one.

    A subscript for each dimension reads or assigns an element. Fewer subscripts, or
    slices, give a view. A negative literal counts from the end, but a traced subscript
    that is negative is out of bounds, and so is a slice that passes the end.
    """

    __module__ = "multiramp"

    def __init__(self, recording: Recording, handle: ArrayHandle) -> None:
        super().__init__(recording)
        self._handle = handle

    def _use(self) -> ArrayHandle:
        self._recording.note_use(self)
        return self._handle

    @property
    def type(self) -> ScalarType:
        """The type of the elements."""
        return self._handle.type

    @property
    def ndim(self) -> int:
        return self._handle.rank

    @property
    def shape(self) -> tuple[Value, ...]:
        """The sizes, as values of type index."""
        return tuple(map(self._size, range(self.ndim)))

    def _size(self, dimension: int) -> Value:
        return Value(
            self._recording, self._recording.begin_call().dim(self._use(), dimension)
        )

    def _position(self, dimension: int, subscript: Operand) -> ValueHandle | float:
        if isinstance(subscript, int | np.integer) and subscript < 0:
            subscript = self._size(dimension) + subscript
        return lower(self._recording, subscript)

    def _lower_element(
        self, key: Subscript | Sequence[Subscript]
    ) -> list[ValueHandle | float]:
        subscripts = []
        for dimension, one in enumerate(key if isinstance(key, Sequence) else [key]):
            if isinstance(one, slice):
                self._recording.fail("a single element is needed here, and not a slice")
            subscripts.append(self._position(dimension, one))
        return subscripts

    def _view(self, dimension: int, subscript: Subscript) -> Array:
        recording = self._recording
        if not isinstance(subscript, slice):
            position = self._position(dimension, subscript)
            return Array(
                recording, recording.begin_call().pick(self._use(), dimension, position)
            )
        step = 1 if subscript.step is None else subscript.step
        ends: tuple[Operand, Operand] = 0, self._size(dimension)
        if not isinstance(step, Scalar) and step < 0:
            ends = ends[1] - 1, -1
        begin, end = (
            lower(recording, default)
            if given is None
            else self._position(dimension, given)
            for given, default in zip(
                (subscript.start, subscript.stop), ends, strict=True
            )
        )
        bounds = begin, end, lower(recording, step)
        return Array(
            recording, recording.begin_call().slice(self._use(), dimension, bounds)
        )

    def __getitem__(self, key: Subscript | tuple[Subscript, ...]) -> Any:
        """A `Value` for an element, and an `Array` for a view."""
        given = key if isinstance(key, tuple) else (key,)
        if len(given) >= self.ndim and not any(isinstance(one, slice) for one in given):
            subscripts = self._lower_element(given)
            return Value(
                self._recording,
                self._recording.begin_call().load(self._use(), subscripts),
            )
        view = self
        for dimension in reversed(range(len(given))):
            view = view._view(dimension, given[dimension])
        return view

    def __setitem__(self, key: Operand | tuple[Operand, ...], value: Operand) -> None:
        subscripts, stored = self._lower_element(key), lower(self._recording, value)
        self._recording.begin_call().store(self._use(), subscripts, stored)

    def reshape(self, *sizes: Operand) -> Array:
        """The same elements in row-major order. What it merges must be contiguous."""
        lowered = lower_all(self._recording, sizes)
        return Array(
            self._recording, self._recording.begin_call().reshape(self._use(), lowered)
        )

    def transpose(self, *order: int) -> Array:
        """Dimension k of the view is `order[k]`. By default they are reversed."""
        return Array(
            self._recording, self._recording.begin_call().transpose(self._use(), order)
        )

    def reinterpret(self, type: TypeLike) -> Array:
        """The same bytes as another type. The last size changes to suit it."""
        handle = self._recording.begin_call().reinterpret(
            self._use(), to_scalar_type(type)
        )
        return Array(self._recording, handle)

    def __len__(self) -> NoReturn:
        refuse("the length of a traced array is a traced value; write `array.shape[0]`")

    def __iter__(self) -> Iterator[NoReturn]:
        refuse("Python cannot loop over a traced array; write `with b.loop(n) as i:`")

    def __repr__(self) -> str:
        return f"<Array of {self.type.name.lower()}, of rank {self.ndim}>"
