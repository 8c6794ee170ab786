#!/usr/bin/env python3
"""Checks the direction of dependencies, and the top level of the tree."""

import argparse
import posixpath
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

FOLDERS = ["codegen", "docs", "include", "lib", "passes", "test", "tools"]
TOP_LEVEL = [*FOLDERS, "CMakeLists.txt", "README.md"]
SUFFIXES = [".c", ".cpp", ".h", ".inc", ".td"]
INCLUDE = re.compile(r'\s*#?\s*include\s*["<]([^">]+)[">]')

API = "include/multiramp"
C_API = "include/multiramp-c"
JIT = "include/multiramp/JIT.h"
IR = "include/multiramp/IR"
PASSES = "include/multiramp/Passes"
LLVM = ["llvm", "llvm-c"]
MLIR = [*LLVM, "mlir", "mlir-c"]
UPSTREAM = [*MLIR, "lld"]
BASE = [API, "lib/Support"]
ANALYSES = [*BASE, *MLIR, IR, "lib/IR", "lib/Ramp", "lib/Analysis"]
TRANSFORMS = [*ANALYSES, "lib/Machine", "lib/Transforms"]
# The forms of what an artifact holds, which the compiler writes.
CONTENTS = [
    "lib/Runtime/Artifact/CheckRecordLayout.h",
    "lib/Runtime/Artifact/KernelSymbols.h",
    "lib/Runtime/CPU/Abi.h",
    "lib/Runtime/HostProgram",
]
FRONTEND = [*ANALYSES, "lib/Frontend"]
COMPILER = [*TRANSFORMS, *FRONTEND, *UPSTREAM, *CONTENTS, PASSES, JIT, "codegen"]
PRODUCT = [
    *COMPILER,
    C_API,
    "lib/Builder",
    "lib/Interpreter",
    "lib/Runtime",
]

# What each part may include, besides itself and other libraries' headers. A
# file belongs to the part with the longest path that holds it.
MAY_INCLUDE: dict[str, list[str]] = {
    API: [],
    C_API: [],
    JIT: [API],
    IR: [API, *MLIR],
    PASSES: [API, IR, *MLIR],
    "lib/Support": [API],
    "lib/Builder": BASE,
    "lib/Runtime": [*BASE, *CONTENTS],
    "lib/Runtime/Artifact/CheckRecordLayout.h": [],
    "lib/Runtime/Artifact/KernelSymbols.h": [],
    "lib/Runtime/CPU/Abi.h": [],
    "lib/Runtime/HostProgram": [*BASE, "lib/Runtime"],
    "lib/Ramp": LLVM,
    "lib/IR": [*BASE, *MLIR, IR],
    "lib/Machine": [API, *MLIR],
    "lib/Analysis": ANALYSES,
    "lib/Transforms": TRANSFORMS,
    "lib/Frontend": ANALYSES,
    # The oracle must not share a mistake with what it checks.
    "lib/Interpreter": [*BASE, *MLIR, IR],
    # Each folder of passes/ is a part too, with this rule. So one pass reaches
    # another only through its public header.
    "passes": [*TRANSFORMS, *FRONTEND, PASSES],
    "codegen": COMPILER,
    # A binding is a client of the public API.
    "tools/bindings/c": [*BASE, C_API, JIT],
    "tools/bindings/python": [API, JIT],
    "docs/examples": [API, C_API, JIT],
    # The benchmark times the examples of batching.
    "tools": [*PRODUCT, "docs/examples"],
    "test": [*PRODUCT, "docs/examples", "tools"],
}


def find_rule(path: str) -> str | None:
    rules = sorted([*MAY_INCLUDE, *UPSTREAM], key=len, reverse=True)
    return next((rule for rule in rules if f"{path}/".startswith(f"{rule}/")), None)


def find_part(path: str) -> str | None:
    one_pass = re.match(r"(passes/[^/]+)/", path)
    return one_pass[1] if one_pass else find_rule(path)


def resolve(name: str, file: str, root: Path) -> str:
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(file), name))
    if (root / beside).is_file():
        return beside
    is_public = name.startswith(("multiramp/", "multiramp-c/"))
    return posixpath.normpath(f"include/{name}" if is_public else name)


def check_includes(file: str, root: Path) -> Iterator[str]:
    part, rule = find_part(file), find_rule(file)
    if rule is None:
        yield f"{file}: is in no part of MAY_INCLUDE"
        return
    lines = (root / file).read_text(encoding="utf-8").splitlines()
    for number, line in enumerate(lines, 1):
        if include := INCLUDE.match(line):
            other = find_part(resolve(include[1], file, root))
            if other not in [None, part, *MAY_INCLUDE[rule]]:
                yield f"{file}:{number}: {part} may not include {other}"


def check_top_level(root: Path) -> Iterator[str]:
    # Only git can tell the project's files from what a user left beside them.
    try:
        tracked = subprocess.check_output(
            ["git", "ls-files", "-z"], cwd=root, encoding="utf-8"
        )
    except (OSError, subprocess.CalledProcessError):
        print("git cannot list this tree, so its top level is not checked.")
        return
    for name in sorted({path.split("/")[0] for path in tracked.split("\0") if path}):
        if name not in TOP_LEVEL and not name.startswith("."):
            yield f"{name}: does not belong at the top level"


def find_faults(root: Path) -> Iterator[str]:
    for folder in FOLDERS:
        for path in sorted((root / folder).rglob("*")):
            if path.suffix in SUFFIXES:
                yield from check_includes(path.relative_to(root).as_posix(), root)
    yield from check_top_level(root)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--root", type=Path, default=Path(__file__).parents[2])
    faults = list(find_faults(parser.parse_args().root.resolve()))
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
