#!/usr/bin/env python3
"""Writes the reference of the dialect and of the passes into the manual.

The text comes from the .td files in include/multiramp. The example of a pass is
the lit test of its name in test/lit/Manual, with what ir-opt makes of it.
"""

import argparse
import difflib
import json
import re
import shlex
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
HEADERS = ROOT / "include/multiramp"
BEGIN = "<!-- `tools/dev docs` writes what follows, from the .td files. -->\n"
END = "<!-- The end of what `tools/dev docs` writes. -->\n"
OP_FILES = {"Ops on lanes": "Ops.td", "Ops of launches": "LaunchOps.td"}
RUN_LINE = re.compile(r"^// RUN: ir-opt %s (.*?) \| FileCheck %s$", re.MULTILINE)
LIT_LINE = re.compile(r"^ *// (?:RUN|CHECK)\b.*\n", re.MULTILINE)

Record = dict[str, Any]


class TableGenFile:
    """Its records, as JSON: mlir-tblgen's own pages lack the options' defaults."""

    def __init__(self, path: Path, llvm: Path) -> None:
        includes = [f"-I{ROOT / 'include'}", f"-I{llvm / 'include'}"]
        tblgen = llvm / "bin/llvm-tblgen"
        dump = subprocess.check_output([tblgen, "--dump-json", *includes, path])
        self.records: Record = json.loads(dump)

    def instances(self, kind: str) -> list[Record]:
        """In the order of the source."""
        found = [self.records[name] for name in self.records["!instanceof"][kind]]
        return sorted(found, key=lambda r: int(r["!locs"][0].rpartition(":")[2]))


def description(record: Record) -> str:
    text = textwrap.dedent(record["description"]).strip()
    return text.replace("```mlir\n", "<!-- parse -->\n```mlir\n")


def default_of(option: Record) -> str:
    """As the command line spells it, which differs from C++ for an enumerator."""
    flags = option["additionalOptFlags"]
    spellings = dict(re.findall(r'clEnumValN\(([\w:]+),\s*"([^"]*)"', flags))
    value: str = option["defaultValue"] or "none"
    return spellings.get(value, value)


def table(heads: list[str], rows: list[list[str]]) -> str:
    first, *rest = (f"| {' | '.join(row)} |" for row in [heads, *rows])
    return "\n".join([first, "|" + "---|" * len(heads), *rest])


def index(head: str, records: dict[str, Record]) -> str:
    rows = [
        [f"[`{name}`](#{name.replace('.', '')})", f"{record['summary']}."]
        for name, record in records.items()
    ]
    return table([head, "Summary"], rows)


def describe_dialect(llvm: Path) -> Iterator[str]:
    [dialect] = TableGenFile(HEADERS / "IR/Dialect.td", llvm).instances("Dialect")
    yield description(dialect)
    for title, name in OP_FILES.items():
        records = TableGenFile(HEADERS / "IR" / name, llvm).instances("MR_Op")
        ops = {f"mr.{op['opName']}": op for op in records}
        yield f"## {title}"
        yield index("Op", ops)
        for op_name, op in ops.items():
            yield f"### {op_name}"
            yield f"{op['summary']}."
            yield description(op)


def describe_example(name: str, build: Path) -> Iterator[str]:
    test = ROOT / "test/lit/Manual" / f"{name.removeprefix('mr-')}.mlir"
    text = test.read_text(encoding="utf-8")
    [flags] = RUN_LINE.findall(text)
    source = LIT_LINE.sub("", text).strip()
    done = subprocess.run(
        [build / "bin/ir-opt", "-", *shlex.split(flags)],
        input=source,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    if done.returncode != 0:
        sys.exit(f"ir-opt fails on {test}:\n{done.stderr}")
    module = [line.rstrip() for line in done.stdout.strip().splitlines()]
    yield f"```mlir\n{source}\n```"
    yield f"`ir-opt {flags}` makes of it:"
    yield "```mlir\n{}\n```".format(textwrap.dedent("\n".join(module[1:-1])))


def describe_passes(llvm: Path, build: Path) -> Iterator[str]:
    files = [TableGenFile(path, llvm) for path in sorted(HEADERS.glob("Passes/*.td"))]
    passes = [(file, one) for file in files for one in file.instances("Pass")]
    yield index("Pass", {one["argument"]: one for _, one in passes})
    for file, one in passes:
        yield f"### {one['argument']}"
        yield f"{one['summary']}."
        yield description(one)
        options = [file.records[option["def"]] for option in one["options"]]
        if options:
            rows = [
                [
                    f"`{o['argument']}`",
                    default_of(o),
                    f"{o['description']}.",
                ]
                for o in options
            ]
            yield table(["Option", "Default", "Meaning"], rows)
        yield from describe_example(one["argument"], build)


def update(page: Path, paragraphs: Iterator[str], only_check: bool) -> bool:
    """Tells whether the page is now up to date."""
    old = page.read_text(encoding="utf-8")
    head, tail = old[: old.index(BEGIN)], old[old.index(END) :]
    new = head + BEGIN + "\n" + "".join(f"{text}\n\n" for text in paragraphs) + tail
    if not only_check:
        page.write_text(new, encoding="utf-8")
    elif new != old:
        print(f"{page} is out of date; run `tools/dev docs`")
        sys.stdout.writelines(
            difflib.unified_diff(old.splitlines(True), new.splitlines(True))
        )
        return False
    return True


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--llvm", type=Path, default=Path("/usr/lib/llvm-22"))
    parser.add_argument("--docs", type=Path, default=ROOT / "docs")
    parser.add_argument("--check", action="store_true", help="only report drift")
    flags = parser.parse_args()
    pages = {
        "dialect.md": describe_dialect(flags.llvm),
        "passes.md": describe_passes(flags.llvm, flags.build),
    }
    fresh = [update(flags.docs / n, text, flags.check) for n, text in pages.items()]
    return 0 if all(fresh) else 1


if __name__ == "__main__":
    sys.exit(main())
