"""Generates functions in the subset of Python that `jit` supports, and calls."""

import random

import numpy as np

DTYPES = ["int64", "int32", "uint8", "float32", "float64", "float32", "int16", "bool"]
PARAMETERS = "a, b, m, n, t"


class Generator:
    """`a` and `b` are vectors, `m` a matrix, `n` an integer and `t` any number."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.counters = []
        self.loops = 0
        self.helpers = []

    def pick(self, *choices):
        choice = self.random.choice(choices)
        return choice() if callable(choice) else choice

    def integer(self, depth=2):
        """An expression that is a Python integer, and is usually small."""
        leaves = ["n", "k", "0", "1", "2", "-1", *self.counters * 4]
        if depth == 0 or self.random.random() < 0.45:
            return self.pick(*leaves)
        x, y = self.integer(depth - 1), self.integer(depth - 1)
        return self.pick(
            f"({x} + {y})",
            f"({x} - {y})",
            f"({x} - 1)",
            f"({x} * {y})",
            f"({x} // 2)",
            f"({x} % 3)",
            f"({x} % len(a))",
            f"({x} & 3)",
            f"({x} >> 1)",
            f"(len(a) - 1 - {x})",
            f"min({x}, {y})",
            f"max({x}, {y})",
            f"abs({x})",
            lambda: f"({x} if {self.condition(0)} else {y})",
        )

    def subscript(self, size):
        x = self.integer()
        return self.pick(
            x, x, x, f"{x} % {size}", f"{x} % {size} - {size}", f"min({x}, 3)"
        )

    def element(self):
        return self.pick(
            lambda: f"a[{self.subscript('len(a)')}]",
            lambda: f"b[{self.subscript('len(b)')}]",
            lambda: f"m[{self.subscript('len(m)')}, {self.subscript('m.shape[1]')}]",
        )

    def number(self, depth=2):
        if depth == 0 or self.random.random() < 0.3:
            return self.pick(
                self.element,
                self.element,
                "x",
                "y",
                "t",
                "0.5",
                "3",
                lambda: self.integer(1),
            )
        x, y = self.number(depth - 1), self.number(depth - 1)
        return self.pick(
            *(f"({x} {op} {y})" for op in ["+", "+", "-", "*", "*"]),
            f"({x} {self.pick('/', '//', '%', 'or', 'and')} {y})",
            f"{self.pick('min', 'max')}({x}, {y})",
            f"{self.pick('abs', 'float', 'np.float32', 'np.floor')}({x})",
            lambda: f"({x} if {self.condition(depth - 1)} else {y})",
            lambda: (
                f"{self.pick(*self.helpers)}({PARAMETERS[:-1]}{x})"
                if self.helpers
                else x
            ),
        )

    def condition(self, depth=1):
        op = self.pick("<", "<=", ">", ">=", "==", "!=")
        joint = self.pick("and", "or")
        if depth == 0:
            return f"{self.integer(0)} {op} {self.integer(0)}"
        return self.pick(
            lambda: f"{self.integer(1)} {op} {self.integer(1)}",
            lambda: f"{self.number(depth - 1)} {op} {self.number(depth - 1)}",
            lambda: f"0 <= {self.integer(1)} < {self.integer(1)}",
            lambda: f"not ({self.condition(0)} {joint} {self.condition(depth)})",
        )

    def block(self, depth, least=1):
        lines = []
        for _ in range(self.random.randint(least, 3)):
            lines += self.statement(depth)
        return [f"    {line}" for line in lines]

    def loop_body(self, depth):
        self.loops += 1
        body = self.block(depth - 1)
        self.loops -= 1
        return body + (["else:", *self.block(0)] if self.random.random() < 0.1 else [])

    def for_loop(self, depth):
        x = self.integer(1)
        bounds = self.pick(
            "len(a)",
            "4",
            "n",
            "1, len(b) - 1",
            f"{x}, 4",
            f"{x}, -2, -1",
            "-3, 5, 2",
            f"3, {x}, n",
        )
        self.counters.append(counter := f"i{len(self.counters)}")
        body = self.loop_body(depth)
        self.counters.pop()
        after = [f"y = {counter}"] if self.random.random() < 0.1 else []
        return [f"for {counter} in range({bounds}):", *body, *after]

    def while_loop(self, depth):
        fuel = f"w{self.loops}"
        header = f"while {fuel} < 4 and ({self.condition()} or {fuel} < 2):"
        return [f"{fuel} = 0", header, f"    {fuel} += 1", *self.loop_body(depth)]

    def branch(self, depth):
        jumps = [
            f"return {self.number(1)}",
            *["break", "continue"] * 2 * (self.loops > 0),
        ]
        lines = [f"if {self.condition()}:", *self.block(depth - 1)]
        if self.random.random() < 0.4:
            lines.append(f"    {self.pick(*jumps)}")
        return lines + (
            ["else:", *self.block(depth - 1)] if self.random.random() < 0.4 else []
        )

    def statement(self, depth):
        if depth and self.random.random() < 0.55:
            kinds = [self.for_loop, self.branch] * 2 + [self.while_loop]
            return self.random.choice(kinds)(depth)
        assign = self.pick("=", "=", "+=", "+=", "-=")
        return [
            self.pick(
                lambda: f"{self.element()} {assign} {self.number()}",
                lambda: f"{self.element()} {assign} {self.number()}",
                lambda: f"{self.pick('x', 'y')} {assign} {self.number()}",
                lambda: f"{self.pick('x', 'y')} {assign} {self.number()}",
                lambda: f"k {assign} {self.integer(1)}",
                self.pick("x, y = y, x", "k += 1", "k -= 1", "a, b = b, a"),
            )
        ]

    def function(self, name, depth, result):
        x, y = self.pick("0", "0.0", "t"), self.pick("1", "-0.5", "a[0]")
        start = f"    x, y, k = {x}, {y}, 0"
        body = self.block(depth, least=2)
        return "\n".join(
            [f"def {name}({PARAMETERS}):", start, *body, f"    return {result}\n"]
        )

    def module(self):
        parts = ["import numpy as np\n"]
        if self.random.random() < 0.2:
            parts.append(self.function("helper", 1, "x"))
            self.helpers.append("helper")
        return "\n".join([*parts, self.function("f", 3, "x, y, k")])

    def calls(self, count):
        """Calls with the same types, but with other sizes, values and signs."""
        dtypes = [self.pick(*DTYPES[:-1]), self.pick(*DTYPES), self.pick(*DTYPES[:-1])]
        if self.random.random() < 0.6:
            dtypes = dtypes[:1] * 3
        scalar = self.random.choice([int, float, np.float32, np.int32])
        is_transposed = self.random.random() < 0.3
        values = np.random.default_rng(self.random.getrandbits(32))

        def array(dtype, *shape):
            low = 0 if dtype == "uint8" else -6
            return (values.integers(low, 12, shape) / 2).astype(dtype)

        for _ in range(count):
            size = self.pick(5, 6, 9, 9, 19, 37)
            a = array(dtypes[0], size)
            b = (
                a
                if dtypes[0] == dtypes[1] and self.random.random() < 0.05
                else array(dtypes[1], size)
            )
            m = array(dtypes[2], size + 1, size + 2)
            n = self.pick(0, 1, 2, 3, 4, -1, -2)
            yield a, b, m.T if is_transposed else m, n, scalar(self.pick(0, 1, 2.5, -3))
