"""Times `multiramp.jit` beside NumPy and Numba, on one thread, and prints Markdown.

Both compilers get the same function, with `fastmath`. A time is the least of several
runs that alternate between the two. A first call is made in a new process with empty
caches, on small arrays, once the compiler has been imported.
"""

import argparse
import copy
import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Sequence
from typing import Any

# OpenBLAS reads it when NumPy is imported.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import multiramp
import numpy as np
import workloads

Function = Callable[..., Any]
FUNCTIONS = {
    f.__name__: f for f in [workloads.product, workloads.saxpy, *workloads.WORKLOADS]
}


def import_compiler(name: str) -> Callable[[Function], Function]:
    if name == "multiramp":
        return multiramp.jit(fastmath=True, device=multiramp.Device(threads=1))
    import numba

    decorator: Callable[[Function], Function] = numba.njit(fastmath=True)
    return decorator


def check_agreement(
    name: str, first: Function, second: Function, is_small: bool
) -> None:
    ours = workloads.make_arguments(name, is_small)
    theirs = copy.deepcopy(ours)
    first(*ours)
    second(*theirs)
    for got, expected in zip(ours, theirs, strict=True):
        tolerance = 1e-4 * np.abs(expected).max()
        np.testing.assert_allclose(got, expected, rtol=0, atol=tolerance, err_msg=name)


def time_calls(
    name: str, functions: Sequence[Function], seconds: float, repeats: int = 1
) -> list[float]:
    names = {f"x{n}": x for n, x in enumerate(workloads.make_arguments(name, False))}
    call = f"f({', '.join(names)})"
    timers = [timeit.Timer(call, globals=names | {"f": f}) for f in functions]
    rounds, end = [], time.perf_counter() + seconds
    while len(rounds) < 3 or time.perf_counter() < end:
        rounds.append([timer.timeit(repeats) / repeats for timer in timers])
    return [min(times) for times in zip(*rounds, strict=True)]


def time_first_call(compiler: str, name: str) -> float:
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, __file__, "--first-call", compiler, name]
        environment = os.environ | {"MULTIRAMP_CACHE_DIR": cache}
        return float(subprocess.check_output(command, env=environment))


def print_first_call(compiler: str, name: str) -> None:
    decorate, arguments = (
        import_compiler(compiler),
        workloads.make_arguments(name, True),
    )
    start = time.perf_counter()
    decorate(FUNCTIONS[name])(*arguments)
    print(time.perf_counter() - start)


def measure(name: str, seconds: float) -> str:
    ours = import_compiler("multiramp")(FUNCTIONS[name])
    if name == "product":
        peer, theirs = "NumPy's `matmul`", np.matmul
    else:
        peer, theirs = "Numba", import_compiler("numba")(FUNCTIONS[name])
    check_agreement(name, ours, theirs, is_small=False)
    repeats, unit, scale = (10000, "ns", 1e9) if name == "saxpy" else (1, "ms", 1e3)
    times = time_calls(name, [ours, theirs], seconds, repeats)
    firsts = [time_first_call(compiler, name) for compiler in ("multiramp", "numba")]
    cells = [f"`{name}`", *(f"{t * scale:.3g} {unit}" for t in times), peer]
    cells += [f"{times[1] / times[0]:.2f}", *(f"{t * 1e3:.0f} ms" for t in firsts)]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", help=f"by default all of: {' '.join(FUNCTIONS)}"
    )
    parser.add_argument("--seconds", type=float, default=1, help="to time each for")
    parser.add_argument(
        "--check", action="store_true", help="only compare with plain Python"
    )
    parser.add_argument("--first-call", metavar="COMPILER", help=argparse.SUPPRESS)
    flags = parser.parse_args()
    if unknown := set(flags.names) - set(FUNCTIONS):
        parser.error(f"there is no workload {unknown.pop()}")
    if not flags.check and not flags.first_call:
        print("| Workload | `jit` | Peer | | Speed-up | First call | Under Numba |")
        print("|---|--:|--:|---|--:|--:|--:|")
    for name in flags.names or FUNCTIONS:
        if flags.first_call:
            print_first_call(flags.first_call, name)
        elif flags.check:
            compiled = import_compiler("multiramp")(FUNCTIONS[name])
            check_agreement(name, compiled, FUNCTIONS[name], is_small=True)
        else:
            print(measure(name, flags.seconds), flush=True)


if __name__ == "__main__":
    main()
