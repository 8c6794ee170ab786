"""check_wheel.py BUILD: builds the wheel, installs it afresh, and tries it there."""

import os
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
LICENSES = (
    "Apache-2.0 Boost DLPack fmt LLVM-MLIR-LLD nanobind robin-map SPIRV-Tools zstd"
)


def run(*command, folder=None):
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
    return subprocess.check_output(command, cwd=folder, env=environment, text=True)


def check_contents(wheel):
    assert wheel.stat().st_size < 55e6, wheel.stat().st_size
    assert "manylinux" in wheel.name
    names = zipfile.ZipFile(wheel).namelist()
    wanted = [f".dist-info/licenses/{name}.txt" for name in LICENSES.split()]
    for end in [*wanted, "multiramp/_native.pyi", "multiramp/py.typed"]:
        assert any(name.endswith(end) for name in names), end


def check_library(packages):
    (library,) = packages.glob("multiramp/_native.*.so")
    exported = run("nm", "--dynamic", "--defined-only", "--just-symbols", library)
    assert exported.split() == ["PyInit__native"], exported
    for line in run("ldd", library).splitlines():
        name = line.split()[0]
        is_base = name.startswith(
            ("libc.", "libm.", "libz.", "libstdc++", "libgcc", "linux-vdso", "/")
        )
        assert is_base or "multiramp.libs" in line, line


def check_commands(folder):
    for device in "cpu", "vulkan":
        example = ROOT / "docs/examples/python/product.py"
        assert "agrees with NumPy" in run("bin/python", example, device, folder=folder)
    kernel = ROOT / "test/Kernels/saxpy.mlir"
    assert "func.func" in run("bin/ir-opt", kernel, "--mr-simplify", folder=folder)
    assert ".entry" in run("bin/ir-compile", kernel, "--target=sm_80", folder=folder)
    output = run("bin/ir-run", kernel, "--", "2", "iota:3", "iota:3", folder=folder)
    assert "[0, 3, 6]" in output, output


def main(build):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run(ROOT / "tools/bindings/python/make-wheel", sys.executable, build, folder)
        (wheel,) = folder.glob("multiramp-*.whl")
        check_contents(wheel)
        venv.create(folder)
        pip = sys.executable, "-m", "pip", "--python", folder / "bin/python"
        run(*pip, "install", "--no-index", "--no-deps", wheel)
        (packages,) = folder.glob("lib/python*/site-packages")
        # A test downloads nothing, so NumPy comes from this environment.
        for part in Path(np.__file__).parents[1].glob("numpy*"):
            (packages / part.name).symlink_to(part)
        check_library(packages)
        check_commands(folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
