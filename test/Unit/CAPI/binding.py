"""Enough of MultiRamp's C API to compile MLIR and call it on NumPy arrays."""

import ctypes
import weakref
from collections.abc import Sequence
from ctypes import POINTER, byref, c_char_p, c_int64, c_size_t, c_uint32, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# MrType, by the name of a NumPy type.
TYPES = {
    "bool": 0,
    "int8": 1,
    "int16": 2,
    "int32": 3,
    "int64": 4,
    "float16": 6,
    "float32": 8,
    "float64": 9,
    "uint8": 10,
    "uint16": 11,
    "uint32": 12,
    "uint64": 13,
}


class Layout(ctypes.Structure):
    _fields_ = (
        ("type", ctypes.c_int32),
        ("rank", c_uint32),
        ("sizes", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
    )


class Location(ctypes.Structure):
    _fields_ = (("file", c_char_p), ("line", c_uint32), ("column", c_uint32))


class Argument(ctypes.Structure):
    _fields_ = (("opaque", ctypes.c_uint64 * 6),)


HANDLE, OUT, LIST = c_void_p, POINTER(c_void_p), POINTER(Argument)

# The result of each function, and then its parameters.
PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "mrErrorGetMessage": (c_char_p, HANDLE),
    "mrErrorGetLocation": (Location, HANDLE),
    "mrErrorDestroy": (None, HANDLE),
    "mrDeviceOpen": (HANDLE, c_char_p, c_void_p, OUT),
    "mrDeviceDestroy": (None, HANDLE),
    "mrQueueCreate": (HANDLE, HANDLE, c_void_p, OUT),
    "mrQueueCall": (HANDLE, HANDLE, HANDLE, LIST, c_size_t, LIST, c_size_t),
    "mrQueueDestroy": (None, HANDLE),
    "mrSourceCreate": (HANDLE, c_char_p, c_size_t, c_char_p, OUT),
    "mrSourceDestroy": (None, HANDLE),
    "mrJitCreate": (HANDLE, c_void_p, OUT),
    "mrJitCompile": (HANDLE, HANDLE, HANDLE, HANDLE, c_void_p, OUT),
    "mrJitDestroy": (None, HANDLE),
    "mrKernelDestroy": (None, HANDLE),
    "mrArgumentFromInt": (Argument, c_int64),
    "mrArgumentFromFloat": (Argument, ctypes.c_double),
    "mrArgumentFromArray": (Argument, c_void_p, Layout),
    "mrArgumentFromConstArray": (Argument, c_void_p, Layout),
}


class MultiRampError(Exception):
    pass


class Handle:
    """Owns a pointer from the library. ctypes takes it in the pointer's place."""

    def __init__(self, pointer: c_void_p, destroy: Any) -> None:
        self._as_parameter_ = pointer
        weakref.finalize(self, destroy, pointer)


def layout_of(array: Array) -> Layout:
    if array.dtype.name not in TYPES or not array.dtype.isnative:
        raise TypeError(f"arrays of {array.dtype} are not supported")
    if any(stride % array.itemsize for stride in array.strides):
        raise ValueError("the strides are not whole elements")
    extents = c_int64 * array.ndim
    strides = [stride // array.itemsize for stride in array.strides]
    return Layout(
        TYPES[array.dtype.name], array.ndim, extents(*array.shape), extents(*strides)
    )


class Session:
    """A device, with a queue and a JIT. One thread uses it at a time."""

    def __init__(self, device: str, library: str = "libmultiramp.so.0") -> None:
        self.api = ctypes.CDLL(library)
        for name, (result, *parameters) in PROTOTYPES.items():
            function = getattr(self.api, name)
            function.restype, function.argtypes = result, parameters
        self.device = self._make("Device", "mrDeviceOpen", device.encode(), None)
        self.queue = self._make("Queue", "mrQueueCreate", self.device, None)
        self.jit = self._make("Jit", "mrJitCreate", None)

    def compile(self, text: str, name: str) -> Handle:
        data = text.encode()
        source = self._make("Source", "mrSourceCreate", data, len(data), name.encode())
        return self._make("Kernel", "mrJitCompile", self.jit, source, self.device, None)

    def call(
        self, kernel: Handle, *arguments: float | Array, results: Sequence[Array] = ()
    ) -> None:
        """The CPU works on the arrays in place. Each result has rank 0."""
        # An argument points into its layout, which must live through the call.
        layouts: list[Layout] = []
        given = [self._convert(value, layouts) for value in arguments]
        places = [self._convert(value, layouts) for value in results]
        self._check(
            self.api.mrQueueCall(
                self.queue,
                kernel,
                (Argument * len(given))(*given),
                len(given),
                (Argument * len(places))(*places),
                len(places),
            )
        )

    def _convert(self, value: float | Array, layouts: list[Layout]) -> Any:
        if isinstance(value, np.ndarray):
            layouts.append(layout_of(value))
            if value.flags.writeable:
                return self.api.mrArgumentFromArray(value.ctypes.data, layouts[-1])
            return self.api.mrArgumentFromConstArray(value.ctypes.data, layouts[-1])
        if isinstance(value, int | np.integer):
            if c_int64(value).value != value:
                raise OverflowError(f"{value} does not fit in 64 signed bits")
            return self.api.mrArgumentFromInt(value)
        return self.api.mrArgumentFromFloat(value)

    def _make(self, kind: str, function: str, *arguments: object) -> Handle:
        pointer = c_void_p()
        self._check(getattr(self.api, function)(*arguments, byref(pointer)))
        return Handle(pointer, getattr(self.api, f"mr{kind}Destroy"))

    def _check(self, error: int | None) -> None:
        if error is None:
            return
        message = self.api.mrErrorGetMessage(error).decode(errors="replace")
        at = self.api.mrErrorGetLocation(error)
        if at.line > 0:
            message = f"{at.file.decode()}:{at.line}:{at.column}: {message}"
        self.api.mrErrorDestroy(error)
        raise MultiRampError(message)
