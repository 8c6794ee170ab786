"""The one exception that the package raises for a failure of its own."""

from typing import NamedTuple


class SourceLocation(NamedTuple):
    """A place in a program's source. Lines and columns count from 1."""

    file: str
    line: int
    column: int = 0

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}"
        return f"{place}:{self.column}" if self.column else place


class Error(Exception):
    """A failure to build, compile or run a program.

    `message` names the cause. `location` is the place in the program, if there is
    one, and the text of the exception begins with it.
    """

    __module__ = "multiramp"

    def __init__(self, message: str, location: SourceLocation | None = None) -> None:
        if location:
            # The compiler's and the runtime's messages may begin with it.
            message = message.removeprefix(f"{':'.join(map(str, location))}: ")
        super().__init__(message, location)
        self.message = message
        self.location = location

    def __str__(self) -> str:
        return f"{self.location}: {self.message}" if self.location else self.message
