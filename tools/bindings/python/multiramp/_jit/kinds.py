"""The types of numbers: Python's three, and NumPy's."""

from typing import Any

import numpy as np

from multiramp._native import ScalarType, to_scalar_type


class Kind:
    """One such type. Python's are weak in the sense of NumPy 2."""

    def __init__(self, cls: type[Any], scalar_type: ScalarType | None = None) -> None:
        self.cls = cls
        self.dtype = np.dtype(cls)
        self.type = scalar_type or to_scalar_type(self.dtype)
        self.is_python = cls in (bool, int, float)
        self.is_bool = self.dtype.kind == "b"
        self.is_integer = self.dtype.kind in "iu"
        self.is_unsigned = self.dtype.kind == "u"
        self.is_float = self.dtype.kind == "f"
        self.bits = 8 * self.dtype.itemsize
        self.low, self.high = 0, 1
        if self.is_integer:
            self.low, self.high = np.iinfo(self.dtype).min, np.iinfo(self.dtype).max

    def __str__(self) -> str:
        return self.cls.__name__ if self.is_python else f"numpy.{self.dtype}"


BOOL, INT, FLOAT = Kind(bool), Kind(int, ScalarType.INDEX), Kind(float)
PYTHON_KINDS = [BOOL, INT, FLOAT]
NUMPY_KINDS = {np.dtype(code): Kind(np.dtype(code).type) for code in "?bhilBHILefd"}
NUMPY_BOOL, INT64, UINT64, FLOAT16, FLOAT32, FLOAT64 = (
    NUMPY_KINDS[np.dtype(code)] for code in "?lLefd"
)

# The integers up to this one are all floats too.
LARGEST_EXACT_FLOAT = 2**53


def find_kind(number: object) -> Kind | None:
    if isinstance(number, np.generic):
        return NUMPY_KINDS.get(number.dtype)
    return next((kind for kind in PYTHON_KINDS if isinstance(number, kind.cls)), None)


def promote(first: Kind, second: Kind) -> Kind:
    """The type in which arithmetic on the two is done."""
    if first.is_python and second.is_python:
        return max(first, second, key=PYTHON_KINDS.index)
    return NUMPY_KINDS[np.result_type(first.cls(0), second.cls(0))]
