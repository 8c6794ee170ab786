#!/usr/bin/env python3
"""Counts the instructions in the hot loop of each matrix product, and of Triton's.

usage: count_hot_loops.py IR_COMPILE [CHIP]
It needs no GPU, only Triton's wheel, which has ptxas and nvdisasm.
"""

import functools
import importlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

triton: Any = importlib.import_module("triton")
tl: Any = importlib.import_module("triton.language")
TOOLS = Path(triton.__file__).parent / "backends/nvidia/bin"

# The kernel, Triton's types of its factors and sums, and the depth of Triton's tile.
PRODUCTS = [
    ("matmul_f32", "fp32", "fp32", 16),
    ("matmul_f16", "fp16", "fp32", 32),
    ("matmul_i8", "i8", "i32", 64),
]


def product(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    m: tl.int32,
    n: tl.int32,
    p: tl.int32,
    depth: tl.constexpr,
) -> None:
    rows = tl.program_id(0) * 128 + tl.arange(0, 128)[:, None]
    columns = tl.program_id(1) * 128 + tl.arange(0, 128)[None, :]
    inside = (rows < m) & (columns < n)
    across = tl.arange(0, depth)[None, :]
    down = tl.arange(0, depth)[:, None]
    lhs = a + rows * p + across
    rhs = b + down * n + columns
    sums = tl.load(c + rows * n + columns, inside)
    for k in range(0, p, depth):
        x = tl.load(lhs, (rows < m) & (across < p - k), 0)
        y = tl.load(rhs, (down < p - k) & (columns < n), 0)
        sums = tl.dot(x, y, sums, input_precision="ieee", out_dtype=sums.dtype)
        lhs += depth
        rhs += depth * n
    tl.store(c + rows * n + columns, sums, inside)


def compile_triton(factor: str, total: str, depth: int, chip: str) -> bytes:
    types = [f"*{factor}", f"*{factor}", f"*{total}", "i32", "i32", "i32", "constexpr"]
    kernel = triton.jit(product)
    source = triton.compiler.ASTSource(
        kernel,
        dict(zip(kernel.arg_names, types, strict=True)),
        {"depth": depth},
        {(k,): [["tt.divisibility", 16]] for k in range(6)},
    )
    target = triton.backends.compiler.GPUTarget("cuda", int(chip[3:]), 32)
    options = {"num_warps": 8, "num_stages": 3}
    return bytes(triton.compile(source, target, options).asm["cubin"])


def compile_ours(compiler: str, name: str, chip: str, folder: Path) -> bytes:
    source = Path(__file__).with_name(f"{name}.mlir")
    ptx, cubin = folder / "ours.ptx", folder / "ours.cubin"
    subprocess.run([compiler, source, f"--target={chip}", "-o", ptx], check=True)
    subprocess.run([TOOLS / "ptxas", f"-arch={chip}", ptx, "-o", cubin], check=True)
    return cubin.read_bytes()


@functools.cache
def count_products(opcode: str) -> int:
    """The multiply-adds that one warp does in this instruction."""
    if shape := re.match(r"[HI]GMMA\.64x(\d+)x(\d+)", opcode):
        return 16 * int(shape[1]) * int(shape[2])
    if shape := re.match(r"[HI]MMA\.168(\d+)", opcode):
        return 16 * 8 * int(shape[1])
    return {"FFMA": 32, "IDP": 128}.get(opcode.split(".")[0], 0)


class Instruction(NamedTuple):
    opcode: str
    # The numbers of the instructions that may run next.
    successors: list[int]


def disassemble(cubin: bytes, folder: Path) -> list[Instruction]:
    path = folder / "code.cubin"
    path.write_bytes(cubin)
    listing = subprocess.check_output([TOOLS / "nvdisasm", "-c", path], text=True)
    texts: list[str] = []
    labels: dict[str, int] = {}
    for line in listing.splitlines():
        if label := re.match(r"(\.L_\w+):", line):
            labels[label[1]] = len(texts)
        elif text := re.match(r"\s+/\*\w+\*/\s+([@A-Z].*);", line):
            texts.append(text[1])
    code = []
    load_guard = None
    for number, line in enumerate(texts):
        guard = line.split()[0] if line.startswith("@") else None
        # Where a predicated load has run, a branch on that predicate is taken.
        is_taken = "BRA `" in line and guard in [None, load_guard]
        if "BRA" in line:
            load_guard = None
        elif "LDG" in line and ".128" in line:
            load_guard = guard
        successors = [] if is_taken else [number + 1]
        if target := re.search(r"BRA.*\((\.L_\w+)\)", line):
            successors.append(labels[target[1]])
        code.append(Instruction(line.split()[line.startswith("@")], successors))
    return code


def find_usual_path(code: list[Instruction], loop: range) -> list[str]:
    """The shortest way through a loop that has all its products and wide loads.

    That leaves out the code for the edges of a matrix.
    """

    def merit(path: list[str]) -> tuple[int, int, int]:
        loads = sum(name.startswith("LDG") and ".128" in name for name in path)
        return sum(map(count_products, path)), loads, -len(path)

    paths = {loop[-1]: [code[loop[-1]].opcode]}
    for k in reversed(loop[:-1]):
        if rests := [paths[n] for n in code[k].successors if n in paths]:
            paths[k] = [code[k].opcode, *max(rests, key=merit)]
    return paths[loop[0]]


def find_hot_loop(code: list[Instruction]) -> list[str]:
    """One iteration of the innermost loop that has the most multiply-adds."""

    def work(loop: range) -> int:
        return sum(count_products(code[k].opcode) for k in loop)

    loops = [
        range(first, last + 1)
        for last, instruction in enumerate(code)
        for first in instruction.successors
        if first <= last and work(range(first, last)) > 0
    ]
    innermost = [
        loop
        for loop in loops
        if not any(x != loop and x[0] in loop and x[-1] in loop for x in loops)
    ]
    hottest = min(innermost, key=lambda loop: (-work(loop), len(loop)))
    return find_usual_path(code, hottest)


def describe(cubin: bytes, folder: Path) -> str:
    loop = find_hot_loop(disassemble(cubin, folder))
    kind = max(loop, key=count_products)
    name = kind.split(".")[0]
    each = 2048 * len(loop) / sum(map(count_products, loop))
    return f"{len(loop)}, with {loop.count(kind)} `{name}` | {each:.1f}"


def main() -> None:
    chip = sys.argv[2] if len(sys.argv) > 2 else "sm_90"
    print("| Kernel | Ours | For 2,048 products | Triton | For 2,048 products |")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for name, factor, total, depth in PRODUCTS:
            ours = describe(compile_ours(sys.argv[1], name, chip, folder), folder)
            theirs = describe(compile_triton(factor, total, depth, chip), folder)
            print(f"| `{name}` | {ours} | {theirs} |")


if __name__ == "__main__":
    main()
