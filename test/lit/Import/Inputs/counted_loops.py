"""Prints a function with a `while` loop for each way of counting an i8.

Each loop runs for pairs of a start and a bound, and stores a hash of the values
that it saw. Where a step may skip the bound, both keep clear of the limits.
"""

import itertools

TESTS = [
    *itertools.product(["slt", "sle", "ult", "ule"], [1, 4]),
    *itertools.product(["sgt", "sge", "ugt", "uge"], [-1, -2]),
    ("ne", 1),
    ("ne", -1),
]


def write_loop(row: int, predicate: str, step: int, tests_next: bool) -> str:
    may_skip = abs(step) > 1 or predicate in ["sle", "ule", "sge", "uge"]
    least = 0 if predicate.startswith("u") else -128
    least, stride = (least + 8, 34) if may_skip else (least, 51)
    body = """
          %wide = arith.extsi %i : i8 to i32
          %scaled = arith.muli %hash, %c31 : i32
          %mixed = arith.addi %scaled, %wide : i32
          %next = arith.addi %i, %step : i8"""
    header = body if tests_next else ""
    tested, hashed = ("%next", "%mixed") if tests_next else ("%i", "%hash")
    return f"""
    scf.for %case = %c0 to %c36 step %c1 {{
      %a = arith.divui %case, %c6 : index
      %b = arith.remui %case, %c6 : index
      %first = affine.apply affine_map<(k) -> (k * {stride} + {least})>(%a)
      %last = affine.apply affine_map<(k) -> (k * {stride} + {least})>(%b)
      %start = arith.index_cast %first : index to i8
      %bound = arith.index_cast %last : index to i8
      %step = arith.constant {step} : i8
      %end:2 = scf.while (%i = %start, %hash = %c31) : (i8, i32) -> (i8, i32) {{{header}
        %again = arith.cmpi {predicate}, {tested}, %bound : i8
        scf.condition(%again) {tested}, {hashed} : i8, i32
      }} do {{
      ^body({"%next: i8, %mixed: i32" if tests_next else "%i: i8, %hash: i32"}):
        {"" if tests_next else body}
        scf.yield %next, %mixed : i8, i32
      }}
      %counter = arith.extui %end#0 : i8 to i32
      %both = arith.xori %end#1, %counter : i32
      %row = arith.constant {row} : index
      memref.store %both, %out[%row, %case] : memref<36x36xi32>
    }}"""


print("func.func @count(%out: memref<36x36xi32>) {")
for number in [0, 1, 6, 36]:
    print(f"%c{number} = arith.constant {number} : index")
print("%c31 = arith.constant 31 : i32")
for position, (test, at_end) in enumerate(itertools.product(TESTS, [False, True])):
    print(write_loop(position, *test, at_end))
print("return\n}")
