"""Programs that together apply every scalar op to every element type.

There is one for each type, with each op as a scalar, under a mask, as a reduction and
as an atomic. They share a function, since starting the compiler costs more than an op.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

INTEGERS = {"i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64}
FLOATS = {"f16": 16, "bf16": 16, "f32": 32, "f64": 64}
TYPES = [*INTEGERS, "index", *FLOATS]


def words(text: str) -> list[str]:
    return text.split()


def named(dialect: str, names: str) -> list[str]:
    return [f"{dialect}.{name}" for name in words(names)]


INTEGER_COMBINERS = named("arith", "addi muli andi ori xori minsi minui maxsi maxui")
FLOAT_COMBINERS = named("arith", "addf mulf minimumf maximumf minnumf maxnumf")
INTEGER_DIVISIONS = named(
    "arith", "divsi divui remsi remui ceildivsi ceildivui floordivsi"
)

# The ops whose operands and result have one type, by the number of operands.
INTEGER_OPS = {
    1: named("math", "absi ctlz cttz ctpop"),
    2: [
        *INTEGER_COMBINERS,
        *INTEGER_DIVISIONS,
        *named("arith", "subi shli shrsi shrui"),
        "math.ipowi",
    ],
}
FLOAT_OPS = {
    1: [
        "arith.negf",
        *named(
            "math", "absf ceil floor round roundeven trunc sqrt rsqrt cbrt erf erfc"
        ),
        *named(
            "math", "exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan"
        ),
        *named("math", "sinh cosh tanh asinh acosh atanh"),
    ],
    2: [
        *FLOAT_COMBINERS,
        *named("arith", "subf divf remf"),
        *named("math", "atan2 copysign powf"),
    ],
    3: ["math.fma"],
}
INTEGER_PREDICATES = words("eq ne slt sle sgt sge ult ule ugt uge")
FLOAT_PREDICATES = words(
    "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"
)
INTEGER_ATOMICS = words("assign addi muli andi ori xori mins minu maxs maxu")
FLOAT_ATOMICS = words("assign addf mulf minimumf maximumf minnumf maxnumf")
INTEGER_VECTOR_REDUCTIONS = words("add mul and or xor minsi minui maxsi maxui")
FLOAT_VECTOR_REDUCTIONS = words("add mul minimumf maximumf minnumf maxnumf")

ROWS, COLUMNS = 256, 64
LOOP = "scf.parallel (%i) = (%zero) to (%n) step (%one)"


def array(element: str) -> str:
    return f"memref<{ROWS}x{COLUMNS}x{element}>"


@dataclass
class Program:
    """A function of a trip count, inputs, indices, and outputs of each type."""

    name: str
    element: str
    lines: list[str] = field(default_factory=list)
    rows_stored: dict[str, int] = field(default_factory=dict)

    @property
    def lanes(self) -> int:
        return 4 if self.element in ("i64", "index", "f64") else 8

    def add(self, op: str, results: int = 1) -> str:
        value = f"%v{len(self.lines)}"
        self.lines.append(
            f"{value}:{results} = {op}" if results > 1 else f"{value} = {op}"
        )
        return value

    def index(self, number: int) -> str:
        return self.add(f"arith.constant {number} : index")

    def load(self, row: int, column: str) -> str:
        return self.add(
            f"memref.load %in[{self.index(row)}, {column}] : {array(self.element)}"
        )

    def new_output(self, element: str, column: str) -> str:
        row = self.rows_stored.get(element, 0)
        self.rows_stored[element] = row + 1
        return f"%out_{element}[{self.index(row)}, {column}]"

    def store(self, value: str, element: str, column: str = "%i") -> None:
        place = self.new_output(element, column)
        self.lines.append(f"memref.store {value}, {place} : {array(element)}")

    def keep(self, op: str, element: str) -> None:
        self.store(self.add(op), element)

    def open_loop(self) -> None:
        self.lines.append(f"{LOOP} {{")

    def close_loop(self, lanes: int) -> None:
        self.lines.append(f"}} {{mr.vectorize = {lanes}}}")

    def load_index(self) -> str:
        return self.add(f"memref.load %indices[%zero, %i] : {array('index')}")

    def array_parameters(self) -> dict[str, str]:
        outputs = {f"%out_{element}": element for element in self.rows_stored}
        return {"%in": self.element, "%indices": "index", **outputs}

    def text(self) -> str:
        arrays = [
            f"{n}: {array(t)} {{llvm.noalias}}"
            for n, t in self.array_parameters().items()
        ]
        return "\n".join(
            [
                f"func.func @{self.name}(%n: index, {', '.join(arrays)}) {{",
                "%zero = arith.constant 0 : index",
                "%one = arith.constant 1 : index",
                *self.lines,
                "return",
                "}\n",
            ]
        )


def casts(source: str, result: str) -> list[str]:
    if source == result:
        return []
    if "index" in (source, result):
        return (
            ["index_cast", "index_castui"] if {source, result} & INTEGERS.keys() else []
        )
    widths = INTEGERS | FLOATS
    growth = widths[result] - widths[source]
    same_bits = ["bitcast"] if growth == 0 else []
    if (source in FLOATS) != (result in FLOATS):
        return same_bits + (
            ["fptosi", "fptoui"] if source in FLOATS else ["sitofp", "uitofp"]
        )
    if source in FLOATS:
        return same_bits or ["extf" if growth > 0 else "truncf"]
    return ["extsi", "extui"] if growth > 0 else ["trunci"]


def add_integer_ops(p: Program, x: str, y: str) -> None:
    t = p.element
    for predicate in INTEGER_PREDICATES:
        p.keep(f"arith.cmpi {predicate}, {x}, {y} : {t}", "i1")
    for op in named("arith", "mulsi_extended mului_extended"):
        p.store(p.add(f"{op} {x}, {y} : {t}", 2) + "#1", t)
    p.store(p.add(f"arith.addui_extended {x}, {y} : {t}, i1", 2) + "#1", "i1")
    # A constant divisor takes another path through the back ends.
    if t != "i1":
        seven = p.add(f"arith.constant 7 : {t}")
        for op in INTEGER_DIVISIONS:
            p.keep(f"{op} {x}, {seven} : {t}", t)


def add_float_ops(p: Program, x: str, y: str, z: str) -> None:
    t = p.element
    for predicate in FLOAT_PREDICATES:
        p.keep(f"arith.cmpf {predicate}, {x}, {y} : {t}", "i1")
    for op in named("math", "isfinite isinf isnan isnormal"):
        p.keep(f"{op} {x} : {t}", "i1")
    p.keep(f"math.clampf {x} to [{y}, {z}] : {t}", t)
    p.store(p.add(f"math.sincos {x} : {t}", 2) + "#1", t)
    exponent = p.add(f"arith.index_cast {p.load_index()} : index to i32")
    p.keep(f"math.fpowi {x}, {exponent} : {t}, i32", t)
    # Flags let LLVM choose other instructions and library calls.
    for op in [*FLOAT_COMBINERS, "arith.divf"]:
        p.keep(f"{op} {y}, {z} fastmath<fast> : {t}", t)
    is_less = p.add(f"arith.cmpf olt, {x}, {z} fastmath<fast> : {t}")
    p.keep(f"arith.select {is_less}, {x}, {z} : {t}", t)
    p.keep(f"math.fma {z}, {y}, {x} fastmath<contract> : {t}", t)


def add_elementwise_ops(p: Program) -> None:
    t = p.element
    x, y, z = operands = [p.load(row, "%i") for row in range(3)]
    for count, ops in (FLOAT_OPS if t in FLOATS else INTEGER_OPS).items():
        for op in ops:
            p.keep(f"{op} {', '.join(operands[:count])} : {t}", t)
    if t in FLOATS:
        add_float_ops(p, x, y, z)
    else:
        add_integer_ops(p, x, y)
    condition = p.add(f"arith.cmpi ult, {p.load_index()}, %i : index")
    p.keep(f"arith.select {condition}, {x}, {y} : {t}", t)
    for result in TYPES:
        for cast in casts(t, result):
            p.keep(f"arith.{cast} {x} : {t} to {result}", result)


def add_scalar_loop(p: Program) -> None:
    p.open_loop()
    add_elementwise_ops(p)
    p.close_loop(1)


def add_masked_loop(p: Program) -> None:
    p.open_loop()
    is_active = p.add(f"arith.cmpi ne, {p.load_index()}, %zero : index")
    p.lines.append(f"scf.if {is_active} {{")
    add_elementwise_ops(p)
    for column in [p.load_index(), p.add("arith.addi %i, %i : index")]:
        p.store(p.load(3, column), p.element, column)
    p.lines.append("}")
    p.close_loop(p.lanes)


def add_reductions(p: Program) -> None:
    t = p.element
    combiners = FLOAT_COMBINERS if t in FLOATS else INTEGER_COMBINERS
    types = ", ".join([t] * len(combiners))
    starts = ", ".join([p.load(0, "%zero")] * len(combiners))
    totals = p.add(f"{LOOP} init ({starts}) -> ({types}) {{", len(combiners))
    terms = ", ".join([p.load(1, "%i")] * len(combiners))
    regions = [
        f"{{\n^bb0(%a: {t}, %b: {t}):\n%c = {op} %a, %b : {t}\n"
        f"scf.reduce.return %c : {t}\n}}"
        for op in combiners
    ]
    p.lines.append(f"scf.reduce({terms} : {types}) {', '.join(regions)}")
    p.close_loop(p.lanes)
    for number in range(len(combiners)):
        p.store(f"{totals}#{number}", t, "%zero")

    vector = f"vector<{p.lanes}x{t}>"
    lanes = ", ".join(p.load(2, p.index(lane)) for lane in range(p.lanes))
    row = p.add(f"vector.from_elements {lanes} : {vector}")
    for kind in FLOAT_VECTOR_REDUCTIONS if t in FLOATS else INTEGER_VECTOR_REDUCTIONS:
        for flags in ["", "fastmath<fast>"] if t in FLOATS else [""]:
            total = p.add(
                f"vector.reduction <{kind}>, {row} {flags} : {vector} into {t}"
            )
            p.store(total, t, "%zero")


def add_atomics(p: Program) -> None:
    t = p.element
    # Only an update whose result is unused can have lanes.
    for lanes in [1, 2]:
        p.open_loop()
        x, column = p.load(0, "%i"), p.load_index()
        for kind in FLOAT_ATOMICS if t in FLOATS else INTEGER_ATOMICS:
            place = p.new_output(t, column)
            old = p.add(
                f"memref.atomic_rmw {kind} {x}, {place} : ({t}, {array(t)}) -> {t}"
            )
            if lanes == 1:
                p.store(old, t)
        if lanes == 1:
            body = f"%new = arith.{'subf' if t in FLOATS else 'subi'} %old, {x} : {t}"
            place = p.new_output(t, column)
            p.add(
                f"memref.generic_atomic_rmw {place} : {array(t)} {{\n^bb0(%old: {t}):\n"
                f"{body}\nmemref.atomic_yield %new : {t}\n}}"
            )
        p.close_loop(lanes)


def programs() -> Iterator[Program]:
    for element in TYPES:
        program = Program(f"ops_on_{element}", element)
        add_scalar_loop(program)
        add_masked_loop(program)
        add_reductions(program)
        # MLIR has no atomic on an index.
        if element != "index":
            add_atomics(program)
        yield program
