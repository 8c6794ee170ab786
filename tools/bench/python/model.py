"""Times an exported model beside onnxruntime, on one thread, and prints Markdown.

The two alternate in one process, and a time is the least of all runs. Compiling is
from the text to a callable kernel, on all cores and with no cache.
"""

import argparse
import time
import timeit
from pathlib import Path

import multiramp
import numpy as np
import onnxruntime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mlir", type=Path, help="the model as linalg on tensors")
    parser.add_argument("onnx", help="the same model")
    parser.add_argument("inputs", nargs="+", help="a .npy file for each input")
    flags = parser.parse_args()
    inputs = [np.load(path) for path in flags.inputs]

    text, start = flags.mlir.read_bytes(), time.perf_counter()
    kernel = multiramp.JIT(cache=False).compile(
        text, multiramp.Device(threads=1), float_mode="fast"
    )
    compile_time = time.perf_counter() - start

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(flags.onnx, options)
    feed = {end.name: x for end, x in zip(session.get_inputs(), inputs, strict=True)}

    calls = [lambda: kernel(*inputs), lambda: session.run(None, feed)[0]]
    error = np.abs(calls[0]().read() - calls[1]()).max()
    rounds = [
        [min(timeit.repeat(f, number=1, repeat=3)) for f in calls] for _ in range(30)
    ]
    ours, theirs = np.min(rounds, axis=0)
    print(
        f"| {flags.mlir.stem} | {ours * 1e3:.1f} ms | {theirs * 1e3:.1f} ms "
        f"| {theirs / ours:.2f} | {compile_time:.1f} s | {error:.0e} |"
    )


if __name__ == "__main__":
    main()
