#!/usr/bin/env python3
"""Checks that the manual quotes real code, shows real output, and leads somewhere.

A comment on the line before a fenced block asks for a check:

    <!-- from: docs/examples/matmul/Main.cpp -->
        The block's lines stand in that file, in order and together, at any
        indentation. A line of `...` or `// ...` skips some.

    <!-- run -->
        Each `$ COMMAND` prints the lines under it, on stdout and stderr. `...`
        stands for any text. A command may fail only if `error` is among those
        lines. A page's commands share a scratch copy of the project's top level,
        in which `build` is the build tree, and have `build/bin` on the PATH.

    <!-- file: main.c -->
        The block becomes that file, for the commands after it.

    <!-- parse -->
        The block is valid IR.

Every relative link and its anchor must exist, and so must each path of the tree
that stands in backticks. The README must link to every page.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = ["codegen", "docs", "include", "lib", "passes", "test", "tools"]

MARK = re.compile(r"^<!-- *(from|run|file|parse)\b:? *(.*?) *-->\n", re.MULTILINE)
BLOCK = re.compile(r"```.*\n((?:.*\n)*?)```$", re.MULTILINE)
GAP = re.compile(r"^ *(?:// |# )?\.\.\.\n", re.MULTILINE)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)
HEADING = re.compile(r"^#+ (.*)$", re.MULTILINE)
CODE = re.compile(r"`[^`\n]*`")
LINK = re.compile(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)")
PATH = re.compile(rf"`((?:{'|'.join(FOLDERS)})/[\w./*-]*)`")

# A line of the page, and what is wrong there.
Fault = tuple[int, str]


@dataclass
class Shell:
    folder: Path
    environment: dict[str, str]

    @staticmethod
    def create(folder: Path, build: Path, llvm: Path) -> "Shell":
        for name in FOLDERS:
            (folder / name).symlink_to(ROOT / name)
        (folder / "build").symlink_to(build)
        # The manual uses Debian's name for it.
        (folder / "bin").mkdir()
        (folder / "bin/mlir-opt-22").symlink_to(llvm / "bin/mlir-opt")
        first = [build / "bin", folder / "bin", Path(sys.executable).parent]
        settings = {
            "PATH": os.pathsep.join([*map(str, first), os.environ["PATH"]]),
            "MULTIRAMP_CACHE_DIR": str(folder / "cache"),
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONPATH": str(build / "python"),
        }
        return Shell(folder, os.environ | settings)

    def run(self, command: str, text: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=self.folder,
            env=self.environment,
            input=text,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=120,
            check=False,
        )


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


def check_commands(block: str, shell: Shell) -> Iterator[str]:
    before, *parts = COMMAND.split(block)
    if before or not parts:
        yield "the block must begin with `$ `"
    for command, shown in zip(parts[::2], parts[1::2], strict=True):
        done = shell.run(command)
        pattern = ".*".join(map(re.escape, shown.split("...")))
        if not re.fullmatch(pattern, done.stdout, re.DOTALL):
            yield f"`{command}` prints this instead:\n{done.stdout}"
        elif done.returncode != 0 and "error" not in shown:
            yield f"`{command}` exits with {done.returncode}"


def check_block(kind: str, name: str, block: str, shell: Shell) -> Iterator[str]:
    if kind == "from":
        yield from check_quote(block, ROOT / name)
    elif kind == "run":
        yield from check_commands(block, shell)
    elif kind == "file":
        (shell.folder / Path(name).name).write_text(block, encoding="utf-8")
    elif (done := shell.run("ir-opt -", block)).returncode != 0:
        yield f"this is no valid IR:\n{done.stdout}"


def check_blocks(text: str, shell: Shell, skip: list[str]) -> Iterator[Fault]:
    for mark in MARK.finditer(text):
        line = text.count("\n", 0, mark.end())
        block = BLOCK.match(text, mark.end())
        if not block:
            yield line, "a fenced block must follow this comment"
        elif not any(re.search(pattern, block[1]) for pattern in skip):
            for fault in check_block(mark[1], mark[2], block[1], shell):
                yield line, fault


def read_prose(page: Path) -> str:
    """The page with its fenced blocks left blank."""
    text = page.read_text(encoding="utf-8")
    return BLOCK.sub(lambda block: "\n" * block[0].count("\n"), text)


def find_anchors(page: Path) -> set[str]:
    """As GitHub makes them."""
    headings = HEADING.findall(read_prose(page))
    return {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}


def check_references(page: Path) -> Iterator[Fault]:
    for number, line in enumerate(read_prose(page).splitlines(), 1):
        for name, anchor in LINK.findall(CODE.sub("", line)):
            target = page.parent / name if name else page
            if not target.exists():
                yield number, f"the link to {name} leads nowhere"
            elif anchor and anchor not in find_anchors(target):
                yield number, f"{target.name} has no heading #{anchor}"
        for path in PATH.findall(line):
            # Libraries are in the `lib` of a build or of an installed tree.
            if not any(ROOT.glob(path)) and not re.match(r"lib/[^A-Z]|.*\.so$", path):
                yield number, f"there is no {path}"


def check_contents(readme: Path) -> Iterator[Fault]:
    linked = {readme.parent / name for name, _ in LINK.findall(read_prose(readme))}
    for page in sorted(set(readme.parent.glob("docs/*.md")) - linked):
        yield 1, f"there is no link to {page.name}"


def check_page(page: Path, flags: argparse.Namespace) -> list[Fault]:
    faults = list(check_references(page))
    if page.name == "README.md":
        faults += check_contents(page)
    with tempfile.TemporaryDirectory() as folder:
        shell = Shell.create(Path(folder), flags.build.resolve(), flags.llvm)
        faults += check_blocks(page.read_text(encoding="utf-8"), shell, flags.skip)
    return sorted(faults)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--llvm", type=Path, default=Path("/usr/lib/llvm-22"))
    parser.add_argument(
        "--skip",
        action="append",
        default=[],
        help="a regular expression for blocks to leave out",
    )
    parser.add_argument("pages", type=Path, nargs="*", help="by default, all")
    flags = parser.parse_args()
    status = 0
    for page in flags.pages or [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]:
        for line, fault in check_page(page, flags):
            print(f"{page}:{line}: {fault}")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
