"""Compiles with our LLVM and with lavapipe's in one process, in turns.

two_llvms.py LIBRARY lavapipe|multiramp local|global
"""

import ctypes
import os
import re
import sys
import tempfile
from pathlib import Path

from binding import Session
from scale_and_sum import run


def main(library: str, first: str, scope: str) -> None:
    libraries = ["libvulkan_lvp.so", library]
    if first == "multiramp":
        libraries.reverse()
    for name in libraries:
        ctypes.CDLL(name, {"local": os.RTLD_LOCAL, "global": os.RTLD_GLOBAL}[scope])

    # With a cache, neither LLVM would have to run.
    os.environ["MESA_SHADER_CACHE_DISABLE"] = "true"
    for device in ("vulkan", "cpu", "vulkan"):
        with tempfile.TemporaryDirectory() as cache:
            os.environ["MULTIRAMP_CACHE_DIR"] = cache
            run(Session(device, library))

    loaded = set(re.findall(r"libLLVM\S*", Path("/proc/self/maps").read_text()))
    if len(loaded) < 2:
        sys.exit(f"lavapipe must have another LLVM than ours, but there is {loaded}")


if __name__ == "__main__":
    main(*sys.argv[1:])
