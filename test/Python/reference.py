"""Compares a call of a `jit` function with that of the plain Python function."""

import copy
import warnings

import multiramp as mr
import numpy as np


def assert_same(got, expected, ulps=0):
    """The types must be the same, and so must the values and the signs of zeros."""
    assert type(got) is type(expected), f"{got!r} should be {expected!r}"
    if isinstance(expected, tuple):
        for pair in zip(got, expected, strict=True):
            assert_same(*pair, ulps)
    elif expected is None or isinstance(expected, int):
        assert got == expected
    else:
        got, expected = np.asarray(got), np.asarray(expected)
        assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
        agree = got == expected
        if got.dtype.kind == "f":
            with np.errstate(all="ignore"):
                if ulps:
                    agree |= abs(got - expected) <= ulps * np.spacing(abs(expected))
                else:
                    agree &= np.signbit(got) == np.signbit(expected)
            agree |= np.isnan(got) & np.isnan(expected)
        assert agree.all(), f"{got!r} should be {expected!r}"


def call_python(function, arguments):
    with warnings.catch_warnings(action="ignore"):
        try:
            return function(*arguments)
        except Exception as error:
            return error


def compare(compiled, *arguments, ulps=0, may_refuse=()):
    """Both must give the same result and arrays, or both must fail.

    An error with one of the texts in `may_refuse` is allowed too. Returns whether
    there were results to compare.
    """
    ours, theirs = copy.deepcopy(arguments), copy.deepcopy(arguments)
    expected = call_python(compiled.__wrapped__, theirs)
    try:
        got = compiled(*ours)
    except mr.Error as error:
        assert error.location.file.endswith(".py") and error.location.line > 0
        is_allowed = any(text in error.message for text in may_refuse)
        if not isinstance(expected, Exception) and not is_allowed:
            raise AssertionError(f"{arguments} should give {expected!r}") from error
        return False
    try:
        assert_same(got, expected, ulps)
        assert_same(ours, theirs, ulps)
    except AssertionError as error:
        error.add_note(f"The arguments are {arguments}")
        raise
    return True


def check(function, *calls, **options):
    """Compares each call, of which at least one must succeed."""
    compiled = mr.jit(function)
    assert any([compare(compiled, *call, **options) for call in calls])  # noqa: C419
    return compiled
