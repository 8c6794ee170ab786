#!/usr/bin/env python3
"""Runs clang-tidy with the project's plugin on each source that may have changed.

A clean run leaves a record in the user's cache folder. Its key covers the tool,
the configuration, the compile command and the source. The record lists every
file that the run read, and counts only while all of them are unchanged.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CLANG_TIDY = "clang-tidy-22"
SECONDS_KEPT_UNUSED = 30 * 24 * 3600
# Even with --quiet, it counts through the commands of a file that has several.
PROGRESS_LINE = re.compile(r"^\[\d+/\d+\] \(\d+/\d+\) Processing file .*\n", re.M)


@functools.cache
def hash_file(path: Path) -> str:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except FileNotFoundError:
        return "absent"


def hash_files(paths: Iterable[Path], text: str = "") -> str:
    lines = [text, *(f"{hash_file(path)} {path}" for path in paths)]
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def read_depfile(path: Path) -> list[str]:
    _, names = path.read_text().replace("\\\n", " ").split(": ", 1)
    return [
        re.sub(r"\\([ #])|\$(\$)", r"\1\2", name)
        for name in re.findall(r"(?:\\ |\S)+", names)
    ]


class Linter:
    def __init__(self, build: Path, plugin: Path, cache: Path) -> None:
        self.build = build
        self.plugin = plugin
        self.cache = cache
        self.started = time.time()
        self.tools = [Path(shutil.which(CLANG_TIDY) or ""), plugin, Path(__file__)]
        self.commands: dict[Path, list[dict[str, str]]] = {}
        for entry in json.loads((build / "compile_commands.json").read_text()):
            self.commands.setdefault(Path(entry["file"]).resolve(), []).append(entry)

    def find_records(self, source: Path) -> Path:
        configs = [folder / ".clang-tidy" for folder in source.parents]
        # For a file without a command, clang-tidy adapts that of a similar file.
        commands = self.commands.get(source) or self.commands
        key = hash_files([*self.tools, *configs, source], str(commands))
        return self.cache / key

    def is_known_clean(self, source: Path) -> bool:
        for record in self.find_records(source).glob("*.json"):
            if hash_files(map(Path, json.loads(record.read_text()))) == record.stem:
                record.parent.touch()
                return True
        return False

    def record_clean(self, source: Path, inputs: list[Path]) -> None:
        name = hash_files(inputs)
        # A file that was saved during the run may not be the one that was checked.
        if any(path.stat().st_mtime >= self.started for path in inputs):
            return
        records = self.find_records(source)
        records.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=records, delete=False) as file:
            json.dump([str(path) for path in inputs], file)
        Path(file.name).replace(records / f"{name}.json")

    def check(self, source: Path) -> bool:
        with tempfile.NamedTemporaryFile(suffix=".d") as depfile:
            # clang-tidy drops a plain -MD.
            flags = [f"--load={self.plugin}", f"--extra-arg=-Wp,-MD,{depfile.name}"]
            done = subprocess.run(
                [CLANG_TIDY, "--quiet", f"-p={self.build}", *flags, source],
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                check=False,
            )
            # A plugin that does not load is only mentioned, so output is a failure.
            output = PROGRESS_LINE.sub("", done.stdout)
            if done.returncode != 0 or output:
                print(output, end="", flush=True)
                return False
            names = read_depfile(Path(depfile.name))
        self.record_clean(source, [self.build / name for name in names])
        return True

    def forget_unused(self) -> None:
        for records in self.cache.glob("*"):
            if records.stat().st_mtime < self.started - SECONDS_KEPT_UNUSED:
                shutil.rmtree(records, ignore_errors=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--plugin", type=Path, required=True)
    parser.add_argument("sources", type=Path, nargs="+")
    arguments = parser.parse_args()
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    linter = Linter(
        arguments.build.resolve(), arguments.plugin.resolve(), caches / "multiramp-lint"
    )
    sources = [source.resolve() for source in arguments.sources]
    changed = [source for source in sources if not linter.is_known_clean(source)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(linter.check, changed)).count(False)
    linter.forget_unused()
    cached = len(sources) - len(changed)
    print(f"clang-tidy: {len(changed)} checked, {cached} cached, {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
