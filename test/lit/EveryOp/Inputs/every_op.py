"""Compiles or runs each program of programs.py, and reports all that fail.

every_op.py compile TARGET FOLDER   leaves a binary for each in FOLDER
every_op.py run                     loads each into ir-run, with all its requests met
every_op.py uses OP...              fails unless the programs have each op
"""

import re
import subprocess
import sys
from pathlib import Path

from programs import COLUMNS, ROWS, Program, programs


def succeeds(program: Program, *command: str) -> bool:
    outcome = subprocess.run(
        command, input=program.text(), capture_output=True, text=True, check=False
    )
    if outcome.returncode != 0:
        print(f"{program.name} fails:\n{outcome.stderr[:1000]}", file=sys.stderr)
    return outcome.returncode == 0


def compiles(program: Program, target: str, folder: Path) -> bool:
    folder.mkdir(parents=True, exist_ok=True)
    output = str(folder / f"{program.name}.o")
    return succeeds(
        program, "ir-compile", "-", f"--target={target}", "--emit=binary", "-o", output
    )


def runs(program: Program) -> bool:
    arrays = [f"zeros:{ROWS}x{COLUMNS}" for _ in program.array_parameters()]
    return succeeds(
        program, "ir-run", "-", "--strict", "--no-cache", "--", "0", *arrays
    )


def is_used(op: str, text: str) -> bool:
    found = re.search(rf"= {re.escape(op)} ", text) is not None
    if not found:
        print(f"no program has {op}", file=sys.stderr)
    return found


def main() -> int:
    match sys.argv[1:]:
        case ["compile", target, folder]:
            outcomes = [
                compiles(program, target, Path(folder)) for program in programs()
            ]
        case ["run"]:
            outcomes = [runs(program) for program in programs()]
        case ["uses", *ops] if ops:
            text = "".join(program.text() for program in programs())
            outcomes = [is_used(op, text) for op in ops]
        case _:
            sys.exit(__doc__)
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
