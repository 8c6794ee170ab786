#!/usr/bin/env python3
"""Shows that check_layers.py fails on each kind of fault, in trees made for it."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

# A file, what it includes, and the part that this may not reach.
FORBIDDEN = [
    ("tools/ir-run/A.cpp", '"test/Fuzz/Case.h"', "test"),
    ("codegen/CPU/A.cpp", '"tools/Harness/Npy.h"', "tools"),
    ("codegen/CPU/A.cpp", '"lib/Runtime/Common/Grid.h"', "lib/Runtime"),
    ("passes/Simplify/A.cpp", '"codegen/JIT/Generate.h"', "codegen"),
    ("passes/Simplify/A.cpp", '"lib/Interpreter/Options.h"', "lib/Interpreter"),
    ("lib/Analysis/A.cpp", '"passes/Simplify/Rules.h"', "passes/Simplify"),
    ("passes/Schedule/Lanes/A.cpp", '"passes/Simplify/Rules.h"', "passes/Simplify"),
    ("passes/A.cpp", '"passes/Simplify/Rules.h"', "passes/Simplify"),
    ("codegen/GPU/A.cpp", '"passes/Simplify/Rules.h"', "passes/Simplify"),
    ("lib/Analysis/A.cpp", '"lib/Transforms/Loops.h"', "lib/Transforms"),
    ("lib/Frontend/A.cpp", '"codegen/JIT/Generate.h"', "codegen"),
    ("tools/bindings/c/A.cpp", '"lib/Runtime/Common/LayoutView.h"', "lib/Runtime"),
    ("lib/IR/A.cpp", '"multiramp/Passes/Simplify.h"', "include/multiramp/Passes"),
    ("include/multiramp/A.h", '"llvm/ADT/StringRef.h"', "llvm"),
    ("include/multiramp/A.h", '"multiramp/IR/Ops.h"', "include/multiramp/IR"),
    ("include/multiramp/Builder/A.h", "<mlir/IR/Value.h>", "mlir"),
    ("include/multiramp-c/A.h", "<llvm-c/Core.h>", "llvm-c"),
    ("lib/Runtime/CPU/A.cpp", '"llvm/Support/Error.h"', "llvm"),
    ("lib/Runtime/CPU/A.cpp", '"multiramp/JIT.h"', "include/multiramp/JIT.h"),
    ("lib/Support/A.h", '"mlir/Support/LLVM.h"', "mlir"),
    ("lib/Builder/A.cpp", '"mlir/IR/Builders.h"', "mlir"),
    ("lib/Ramp/A.cpp", '"mlir/IR/Value.h"', "mlir"),
    ("lib/Ramp/A.cpp", '"lib/IR/Requests.h"', "lib/IR"),
    ("lib/Interpreter/A.cpp", '"lib/Ramp/Shape.h"', "lib/Ramp"),
    ("lib/Interpreter/A.cpp", '"../Ramp/Shape.h"', "lib/Ramp"),
    ("docs/examples/a/A.cpp", '"lib/Support/Files.h"', "lib/Support"),
]


def check(files: dict[str, str]) -> tuple[int, str]:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in ({"lib/Ramp/Shape.h": ""} | files).items():
            path = Path(folder) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
        subprocess.run(["git", "add", "-f", "."], cwd=folder, check=True)
        checker = Path(__file__).with_name("check_layers.py")
        done = subprocess.run(
            [sys.executable, checker, "--root", folder],
            stdout=subprocess.PIPE,
            encoding="utf-8",
            check=False,
        )
        return done.returncode, done.stdout


class PlantedFaults(unittest.TestCase):
    def test_a_sound_tree_passes(self) -> None:
        source = '#include "lib/Ramp/Shape.h"\n#include <vector>\n'
        self.assertEqual(check({"passes/A.cpp": source, ".ci/run": ""}), (0, ""))

    def test_each_forbidden_include(self) -> None:
        for file, header, part in FORBIDDEN:
            with self.subTest(file=file, header=header):
                status, output = check({file: f"\n#include {header}\n"})
                self.assertEqual(status, 1)
                self.assertRegex(output, f"^{file}:2: .* may not include {part}\n$")

    def test_a_new_part_needs_a_rule(self) -> None:
        message = "lib/New/A.cpp: is in no part of MAY_INCLUDE\n"
        self.assertEqual(check({"lib/New/A.cpp": ""}), (1, message))

    def test_the_top_level_is_fixed(self) -> None:
        message = "scripts: does not belong at the top level\n"
        self.assertEqual(check({"scripts/a.sh": ""}), (1, message))


if __name__ == "__main__":
    unittest.main()
