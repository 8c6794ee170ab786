"""The `with` blocks of a Builder, and the check of the names that they assign.

Python runs the body of a block once, while it is recorded. So `s = s + x[i]` only
makes `s` name another value, and does not carry it to the next iteration.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import FrameType

from multiramp._native import ValueHandle
from multiramp._recording import Recording, Scope, find_user_frame
from multiramp._traced import Traced, Value


def _read_names(frame: FrameType) -> dict[str, object]:
    names = frame.f_locals
    return {
        name: held
        for name, held in names.items()
        if isinstance(held, Traced | int | float)
    }


def _is_alive(held: object) -> bool:
    return isinstance(held, Traced) and held._scope.is_open


@contextmanager
def open_block(
    recording: Recording, is_loop: bool, handles: Sequence[ValueHandle] = ()
) -> Iterator[Sequence[Value]]:
    """Surrounds the body of a block, and gives the values of its counters."""
    frame = find_user_frame()
    before, scope = _read_names(frame), Scope()
    operands: dict[int, object] = {}
    recording.scopes.append(scope)
    if is_loop:
        recording.loop_operands.append(operands)
    try:
        counters = [Value(recording, handle) for handle in handles]
        yield counters
    finally:
        scope.is_open = False
        recording.scopes.pop()
        if is_loop:
            recording.loop_operands.pop()

    for name, new in _read_names(frame).items():
        old = before.get(name, new)
        if old is new or any(new is counter for counter in counters):
            continue
        is_carried = id(old) in operands and (_is_alive(old) or isinstance(new, Traced))
        # The recorder itself refuses a later use of a value that has ended.
        escapes = _is_alive(old) and (_is_alive(new) or not isinstance(new, Traced))
        if is_carried or escapes:
            recording.fail(
                f"'{name}' is assigned in this block, which Python runs only once; "
                f"write `{name} = b.variable(...)` before it, and `{name}.value = ...` "
                "in it"
            )
