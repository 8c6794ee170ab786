#!/usr/bin/env python3
"""Tests conditions on the counts that GPU_SIM_COUNTS wrote, then removes them.

A condition is a Python expression over the names of the counts, which are summed
over the launches. `dispatches` is the number of launches, and `most_groups` the
size of the largest grid.
"""

import argparse
import json
import sys
from pathlib import Path


def add_up(launches: list[dict[str, int]]) -> dict[str, int]:
    totals = {name: sum(launch[name] for launch in launches) for name in launches[0]}
    totals["dispatches"] = len(launches)
    totals["most_groups"] = max(launch["groups"] for launch in launches)
    return totals


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("conditions", nargs="+")
    arguments = parser.parse_args()

    text = arguments.file.read_text()
    arguments.file.unlink()
    launches = [json.loads(line) for line in text.splitlines()]
    for launch in launches:
        del launch["kernel"]
    totals = add_up(launches)
    failures = [c for c in arguments.conditions if not eval(c, {}, totals)]
    for condition in failures:
        print(f"does not hold: {condition}", file=sys.stderr)
    if failures:
        print(text, end="", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
