#!/usr/bin/env python3
"""Times PyTorch's nearest equivalent of each kernel in test/GPUKernels.

usage: time_torch.py BACKEND INDEX SIDE
Prints a line with the name and the seconds for each that PyTorch can run.
"""

import importlib
import importlib.util
import sys
import time
from collections.abc import Callable
from typing import Any

ROUNDS = 20
CALLS_IN_ROUND = 10


def list_work(torch: Any, device: str, side: int) -> dict[str, Callable[[], Any]]:
    matrix = torch.rand(side, side, device=device)
    out = torch.empty_like(matrix)
    halves = matrix.half()
    octets = (matrix * 255).to(torch.uint8)
    signed = octets.view(torch.int8)
    words = octets.flatten().int()

    def stencil() -> None:
        rows = matrix[:-2, 1:-1] + matrix[2:, 1:-1]
        row = matrix[1:-1, :-2] + matrix[1:-1, 1:-1] + matrix[1:-1, 2:]
        torch.mul(rows + row, 0.2, out=out[1:-1, 1:-1])

    return {
        "transpose": lambda: out.copy_(matrix.t()),
        "stencil": stencil,
        "softmax": lambda: torch.softmax(matrix, 1),
        "row_sums": lambda: matrix.sum(1),
        "column_sums": lambda: matrix.sum(0),
        "gemv": lambda: torch.mv(halves, halves[0]),
        "histogram": lambda: torch.bincount(octets.flatten(), minlength=256),
        "prefix_sum": lambda: torch.cumsum(words, 0, dtype=torch.int32),
        "matmul_f32": lambda: torch.mm(matrix, matrix),
        "matmul_f16": lambda: torch.mm(halves, halves),
        "matmul_i8": lambda: torch._int_mm(signed, signed),
    }


def time_best(work: Callable[[], Any], wait: Callable[[], Any]) -> float:
    best = float("inf")
    for _ in range(ROUNDS + 1):
        wait()
        start = time.perf_counter()
        for _ in range(CALLS_IN_ROUND):
            work()
        wait()
        best = min(best, time.perf_counter() - start)
    return best / CALLS_IN_ROUND


def main() -> int:
    backend, index, side = sys.argv[1:]
    if importlib.util.find_spec("torch") is None:
        return 1
    torch = importlib.import_module("torch")
    # PyTorch calls AMD's devices "cuda" too.
    if not getattr(torch.version, backend, None) or not torch.cuda.is_available():
        return 1
    device = f"cuda:{index}"
    for name, work in list_work(torch, device, int(side)).items():
        try:
            print(name, time_best(work, lambda: torch.cuda.synchronize(device)))
        except RuntimeError as error:
            print(f"PyTorch cannot run {name}: {error}", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main())
