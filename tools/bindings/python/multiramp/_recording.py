"""The state that a Builder shares with its values: locations and open blocks."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from types import FrameType
from typing import NoReturn

from multiramp._error import SourceLocation
from multiramp._native import Recorder


def find_user_frame() -> FrameType:
    """The innermost frame that is not the package's, nor that of one of its blocks."""
    frame = sys._getframe(1)
    while frame.f_back and (
        frame.f_globals.get("__package__") == "multiramp"
        or frame.f_globals.get("__name__") == "contextlib"
    ):
        frame = frame.f_back
    return frame


@dataclass(eq=False)
class Scope:
    """A function, a loop or a branch."""

    is_open: bool = True


class Recording:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        # None stands for the line of Python that makes each call.
        self.location: SourceLocation | None = None
        self.scopes = [Scope()]
        # A `when` block has ended, but an `otherwise` block may still follow.
        self.is_branch_pending = False
        # For each open loop, the objects that have been operands in it, by their id.
        self.loop_operands: list[dict[int, object]] = []

    def begin_call(self) -> Recorder:
        """Prepares the recorder for one call, and returns it."""
        if self.is_branch_pending:
            self.is_branch_pending = False
            self._recorder.end_if()
        if self.location:
            self._recorder.set_location(*self.location)
        else:
            frame = find_user_frame()
            self._recorder.set_location(
                frame.f_code.co_filename, frame.f_lineno or 0, 0
            )
        return self._recorder

    def note_use(self, operand: object) -> None:
        for operands in self.loop_operands:
            operands[id(operand)] = operand

    def fail(self, message: str) -> NoReturn:
        """Raises an error, which the Builder also keeps."""
        self.begin_call().fail(message)
        raise AssertionError("the recorder raises its error")
