"""Each operator and function, on the edge values of each type."""

import itertools
import math
import random

import multiramp as mr
import numpy as np
import pytest
from reference import compare

TYPES = [bool, int, float, np.bool_, np.int8, np.uint8, np.int16, np.int32, np.uint32]
TYPES += [np.int64, np.uint64, np.float16, np.float32, np.float64]
FLOATS = [0.0, -0.0, 1.0, -1.0, 0.1, 0.5, -1.5, 2.5, 3.0, 7.0, 300.7, -4e4, 2.0**53]
FLOATS += [2.0**63, -(2.0**63), 1e300, 1e-310, math.inf, -math.inf, math.nan]
INTEGERS = [0, 1, -1, 2, 3, -7, 8, 31, 63, 64, 200, 2**24 + 1, 2**53 + 1]
# The limits that the manual states.
LIMITS = ["64 bits", "2**53", "2**63 - 1", "is complex"]


def edge_values(cls):
    if cls in (bool, np.bool_):
        return [cls(False), cls(True)]
    if np.dtype(cls).kind == "f":
        with np.errstate(over="ignore"):
            return list(map(cls, FLOATS))
    info = np.iinfo(cls)
    return [
        cls(n) for n in [*INTEGERS, info.min, info.max] if info.min <= n <= info.max
    ]


def sample_types(seed, arity, count):
    """Python's types always, and a seeded choice of the other combinations."""
    if arity == 1:
        return [
            (cls,) for cls in [int, float, *random.Random(seed).sample(TYPES, count)]
        ]
    pairs = list(itertools.product(TYPES, repeat=2))
    always = [
        (int, int),
        (float, float),
        (int, float),
        (np.int32, int),
        (float, np.float32),
    ]
    return always + random.Random(seed).sample(pairs, count)


@pytest.fixture
def compare_on_edges(load, request):
    def run(body, arity, ulps=0, may_refuse=LIMITS, skip=lambda *_: False):
        parameters = ", ".join("xy"[:arity])
        text = f"import math\nimport numpy as np\ndef f({parameters}):\n    {body}\n"
        function = mr.jit(load(text).f)
        compared = 0
        for types in sample_types(
            body, arity, request.config.getoption("type_samples")
        ):
            for values in itertools.product(*map(edge_values, types)):
                if not skip(*values):
                    compared += compare(
                        function, *values, ulps=ulps, may_refuse=may_refuse
                    )
        assert compared

    return run


def is_huge(x, y):
    return type(x) in (int, bool) and type(y) is int and y > 1000


@pytest.mark.parametrize(
    "op",
    [
        "+",
        "-",
        "*",
        "/",
        "//",
        "%",
        "<<",
        ">>",
        "&",
        "|",
        "^",
        "==",
        "!=",
        "<",
        "<=",
        ">",
        ">=",
        "and",
        "or",
    ],
)
def test_binary_operator(compare_on_edges, op):
    compare_on_edges(
        f"return x {op} y", 2, skip=is_huge if op == "<<" else lambda *_: False
    )


def test_power(compare_on_edges):
    compare_on_edges("return x**y", 2, ulps=2, skip=is_huge)


@pytest.mark.parametrize(
    "expression",
    [
        *[
            "-x",
            "+x",
            "~x",
            "abs(x)",
            "bool(x)",
            "int(x)",
            "float(x)",
            "round(x)",
            "x**2",
            "x**3",
            "x//3",
            "x%-3",
        ],
        *[
            "x>>70",
            "x<<3",
            "x//0",
            "x+1000",
            "x<300",
            "x==0.1",
            "x/1000",
            "np.float16(x)",
            "np.float32(x)",
        ],
        *[
            "math.floor(x)",
            "math.ceil(x)",
            "math.trunc(x)",
            "math.sqrt(x)",
            "math.isnan(x)",
        ],
        *[
            "np.sign(x)",
            "np.rint(x)",
            "np.floor(x)",
            "np.sqrt(x)",
            "np.square(x)",
            "np.isinf(x)",
        ],
        *["np.logical_not(x)", "np.degrees(x)", "math.radians(x)", "np.bool_(x)"],
        "not x",
    ],
)
def test_unary(compare_on_edges, expression):
    compare_on_edges(f"return {expression}", 1, ulps=int(expression == "x**3"))


@pytest.mark.parametrize(
    "name",
    [
        "min",
        "max",
        "divmod",
        "math.fmod",
        "math.copysign",
        "np.fmod",
        "np.less",
        "np.add",
        "np.logical_xor",
    ],
)
def test_exact_function_of_two(compare_on_edges, name):
    compare_on_edges(f"return {name}(x, y)", 2)


@pytest.mark.parametrize(
    "name",
    [
        "math.pow",
        "math.atan2",
        "math.log",
        "np.hypot",
        "np.minimum",
        "np.fmax",
        "np.arctan2",
    ],
)
def test_function_of_two(compare_on_edges, name):
    compare_on_edges(f"return {name}(x, y)", 2, ulps=4)


@pytest.mark.parametrize(
    "name",
    [
        *(
            f"math.{n}"
            for n in [
                "exp",
                "log",
                "log1p",
                "sin",
                "asin",
                "acosh",
                "atanh",
                "sinh",
                "erf",
                "cbrt",
            ]
        ),
        *(f"np.{n}" for n in ["exp", "log2", "cos", "tanh", "arccos"]),
    ],
)
def test_function_of_one(compare_on_edges, name):
    compare_on_edges(f"return {name}(x)", 1, ulps=5)


@pytest.mark.parametrize(
    "dtype", ["bool_", "int8", "uint8", "int32", "uint32", "int64", "uint64", "float32"]
)
def test_conversion(compare_on_edges, dtype):
    # NumPy's result for a float that is out of range depends on the platform.
    limits = [*LIMITS, "a float is NaN, or out of bounds"]
    compare_on_edges(f"return np.{dtype}(x)", 1, may_refuse=limits)
    store = f"a = np.zeros(1, np.{dtype}); a[0] = x; return a[0]"
    compare_on_edges(store, 1, may_refuse=limits)


@pytest.mark.parametrize("op", ["+", "-", "*", "//", "**", "<<"])
def test_only_an_overflow_is_refused(load, op):
    function = mr.jit(load(f"def f(x, y):\n    return x {op} y\n").f)
    for x, y in itertools.product(edge_values(int), repeat=2):
        if (op in ("**", "<<") and not 0 <= y <= 200) or (op == "//" and y == 0):
            continue
        if -(2**63) <= (exact := function.__wrapped__(x, y)) < 2**63:
            assert function(x, y) == exact
        else:
            with pytest.raises(mr.Error, match=r"\.py:2:.*overflows 64 bits"):
                function(x, y)
