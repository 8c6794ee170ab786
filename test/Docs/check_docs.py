#!/usr/bin/env python3
"""Checks that the manual quotes real code and shows real output.

A comment on the line before a fenced block asks for a check:

    <!-- from: docs/examples/saxpy/Saxpy.cpp -->
        The block's lines stand in that file, in order and together, at any
        indentation. A line of `...` or `// ...` skips some.

    <!-- run -->
        Each `$ COMMAND` prints the lines under it, on stdout and stderr. `...`
        stands for any text. A command may fail only if `error` is among those
        lines. It runs in a scratch copy of the project's top level, in which
        `build` is the build tree, and with `build/bin` on the PATH.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path

MARK = re.compile(r"^<!-- *(from\b|run\b):? *(.*?) *-->\n", re.MULTILINE)
BLOCK = re.compile(r"```.*\n((?:.*\n)*?)```$", re.MULTILINE)
GAP = re.compile(r"^ *(?:// |# )?\.\.\.\n", re.MULTILINE)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)


def check_quote(block: str, file: Path) -> Iterator[str]:
    if not file.is_file():
        yield f"there is no file {file}"
        return
    lines = file.read_text(encoding="utf-8").splitlines(keepends=True)
    position = 0
    for part in filter(str.strip, GAP.split(block)):
        wanted, length = textwrap.dedent(part), part.count("\n")
        for start in range(position, len(lines)):
            if textwrap.dedent("".join(lines[start : start + length])) == wanted:
                position = start + length
                break
        else:
            yield f"{file} does not have these lines, in this order:\n{part}"


def check_session(block: str, root: Path, build: Path) -> Iterator[str]:
    before, *parts = COMMAND.split(block)
    if before or not parts:
        yield "the block must begin with `$ `"
    path = f"{build / 'bin'}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        entries = {entry.name: entry for entry in root.iterdir()} | {"build": build}
        for name, entry in entries.items():
            (Path(folder) / name).symlink_to(entry)
        for command, shown in zip(parts[::2], parts[1::2], strict=True):
            done = subprocess.run(
                ["bash", "-o", "pipefail", "-c", command],
                cwd=folder,
                env=os.environ | {"PATH": path},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                timeout=120,
                check=False,
            )
            pattern = ".*".join(map(re.escape, shown.split("...")))
            if not re.fullmatch(pattern, done.stdout, re.DOTALL):
                yield f"`{command}` prints this instead:\n{done.stdout}"
            elif done.returncode != 0 and "error" not in shown:
                yield f"`{command}` exits with {done.returncode}"


def check_page(page: Path, root: Path, build: Path) -> Iterator[str]:
    text = page.read_text(encoding="utf-8")
    for mark in MARK.finditer(text):
        block = BLOCK.match(text, mark.end())
        if not block:
            faults = iter(["a fenced block must follow this comment"])
        elif mark[1] == "from":
            faults = check_quote(block[1], root / mark[2])
        else:
            faults = check_session(block[1], root, build)
        line = text.count("\n", 0, mark.end())
        yield from (f"{page}:{line}: {fault}" for fault in faults)


def main() -> int:
    root = Path(__file__).resolve().parents[2]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--build", type=Path, default=root / "build")
    parser.add_argument("pages", type=Path, nargs="*", help="by default, all")
    flags = parser.parse_args()
    pages = flags.pages or [root / "README.md", *sorted(root.glob("docs/**/*.md"))]
    faults = [
        fault
        for page in pages
        for fault in check_page(page, root, flags.build.resolve())
    ]
    print(*faults, sep="\n", end="\n" if faults else "")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
