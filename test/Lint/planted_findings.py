#!/usr/bin/env python3
"""Shows that neither the lint's plugin nor its cache hides a finding."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PLUGIN = sys.argv.pop(1)

FILES = {
    "system/library.h": """
        namespace library { struct Text { Text(const Text &); int size() const; }; }
        struct Value {};
        struct OpBuilder { Value create(int); int getWidth(); };
        struct mersenne_twister_engine { int operator()(); };
        #define TEST(name) void test##name()
    """,
    "system/later.h": "using Flag = int;\n",
    "Own.h": "#include <later.h>\ninline Flag none() { return 0; }\n",
    "Main.cpp": '#include "Own.h"\n',
}
# Code, and the check that must object to it.
FINDINGS = [
    ("inline int Bad_name() { return 1; }", "readability-identifier-naming"),
    ("namespace library { inline int *p = 0; }", "modernize-use-nullptr"),
    ("inline TEST(One) { int *p = 0; }", "modernize-use-nullptr"),
    # This one needs the parents of nodes, and a type from the precompiled header.
    (
        "inline int f(library::Text text) { return text.size(); }",
        "performance-unnecessary-value-param",
    ),
    # This one shows only in an instantiation.
    (
        "template <class T> double half(T x) { return 1.0 * (x / 2); }\n"
        "inline double g() { return half(1); }",
        "bugprone-integer-division",
    ),
]

ORDER_PRELUDE = """
struct Emitter { OpBuilder &b; Value emit() const; int count() const; };
struct Reader { int at; int read(); int peek() { return at; } };
struct Pair { Pair(Value, Value); };
Value operator+(Value, Value);
Value operator<<(Value, Value);
void use(Value, Value);
void use(int, int);
void run(OpBuilder &b, Emitter e, mersenne_twister_engine &g, Reader r, Reader s) {
  auto one = [&] { return b.create(1); };
  auto next = [&] { return r.at++; };
"""
# A statement, and what two of its parts do in an order that C++ leaves open.
UNORDERED = [
    ("use(b.create(1), b.create(2));", "build IR"),
    ("one() + e.emit();", "build IR"),
    ("(void)Pair(one(), one());", "build IR"),
    ("(void)(g() % 2 + g());", "draw random numbers"),
    ("use(r.read(), r.read());", "modify 'r'"),
    ("use(next(), r.read());", "modify 'r'"),
]
ORDERED = """
  use(one(), Value());
  (void)Pair{one(), one()};
  one() << one();
  use(b.getWidth(), b.getWidth());
  use(e.count(), e.count());
  use(r.peek(), r.peek());
  use(r.read(), s.read());
  use(g() % 2 && g() % 3, 1);
"""


class PlantedFindings(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(" x")))
        (self.folder / "system").mkdir()
        shutil.copy(ROOT / ".clang-tidy", self.folder)
        for name in FILES:
            self.write(name)
        self.compiler = ["clang++-22", "-std=c++20", "-isystem", "system"]
        (self.folder / "all.hxx").write_text("#include <library.h>\n")
        subprocess.run([*self.compiler, "all.hxx"], cwd=self.folder, check=True)
        self.set_flags()

    def write(self, name: str, addition: str = "") -> None:
        (self.folder / name).write_text(f"{FILES[name]}{addition}\n")

    def set_flags(self, *flags: str) -> None:
        source = str(self.folder / "Main.cpp")
        command = [*self.compiler, *flags, "-include-pch", "all.hxx.pch", "-c", source]
        entry = {"directory": str(self.folder), "file": source, "arguments": command}
        (self.folder / "compile_commands.json").write_text(json.dumps([entry]))

    def lint(self, status: int, text: str, plugin: str = PLUGIN) -> None:
        done = subprocess.run(
            [ROOT / "tools/lint/tidy.py", "--build=.", "--plugin", plugin, "Main.cpp"],
            cwd=self.folder,
            env=os.environ | {"XDG_CACHE_HOME": str(self.folder / "cache")},
            stdout=subprocess.PIPE,
            text=True,
            check=False,
        )
        self.assertRegex(done.stdout, text)
        self.assertEqual(done.returncode, status, done.stdout)

    def test_findings_in_a_source_and_in_a_header(self) -> None:
        self.lint(0, "1 checked")
        for name in ["Main.cpp", "Own.h"]:
            for code, check in FINDINGS:
                with self.subTest(name=name, code=code):
                    self.write(name, code)
                    self.lint(1, f"{name}:.*{check}")
            self.lint(1, "1 failed")
            self.write(name)
            self.lint(0, "0 checked, 1 cached")

    def test_the_order_of_evaluation(self) -> None:
        self.write("Main.cpp", f"{ORDER_PRELUDE}{ORDERED}}}")
        self.lint(0, "1 checked")
        for statement, effect in UNORDERED:
            with self.subTest(statement):
                self.write("Main.cpp", f"{ORDER_PRELUDE}{statement}}}")
                self.lint(1, f"both {effect}.*multiramp-evaluation-order")

    def test_a_changed_system_header(self) -> None:
        self.lint(0, "1 checked")
        (self.folder / "system/later.h").write_text("using Flag = int *;\n")
        self.lint(1, "Own.h:.*modernize-use-nullptr")

    def test_a_changed_command(self) -> None:
        self.write("Main.cpp", "#ifdef BAD\nint *p = 0;\n#endif")
        self.lint(0, "1 checked")
        self.set_flags("-DBAD")
        self.lint(1, "modernize-use-nullptr")

    def test_a_changed_configuration(self) -> None:
        self.lint(0, "1 checked")
        config = self.folder / ".clang-tidy"
        config.write_text(config.read_text().replace("camelBack", "UPPER_CASE"))
        self.lint(1, "readability-identifier-naming")

    def test_a_plugin_that_does_not_load(self) -> None:
        self.lint(1, "1 failed", plugin="Own.h")


if __name__ == "__main__":
    unittest.main()
