"""The commands `ir-compile`, `ir-opt` and `ir-run`."""

import os
import signal
import sys
from collections.abc import Callable

from multiramp import _native


def run(main: Callable[[list[bytes]], int]) -> int:
    # Python's own handler would act only after the tool has finished.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return main([os.fsencode(word) for word in sys.argv])


def ir_compile() -> int:
    return run(_native.ir_compile)


def ir_opt() -> int:
    return run(_native.ir_opt)


def ir_run() -> int:
    return run(_native.ir_run)
