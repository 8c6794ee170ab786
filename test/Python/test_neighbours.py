"""The package shares a process with other libraries that have an LLVM of their own."""

import importlib.util
import os
import subprocess
import sys

import pytest

OURS = """
import multiramp
def add(x):
    for i in range(len(x)):
        x[i] += 1
for device in "cpu", "vulkan":
    x = np.zeros(9, "f")
    multiramp.jit(add, device=device)(x)
    assert x.sum() == 9
"""
THEIRS = {
    "ctypes": "ctypes.CDLL('libvulkan_lvp.so', os.RTLD_GLOBAL)",
    "numba": "assert numba.njit(lambda n: n + 1)(1) == 2",
    "jax": "assert jax.jit(lambda n: n + 1)(1) == 2",
    "torch": "assert torch.ones(2).sum() == 2",
}
# What each may be given, and what must be refused because it never changes.
SHARING = {
    "jax": """
x = jax.numpy.arange(4.0)
assert multiramp.jit(lambda x: x[-1])(x) == 3
try:
    multiramp.jit(add)(x)
except multiramp.Error as error:
    assert "read-only" in error.message
assert x[0] == 0
""",
    "torch": """
x = torch.zeros(4, 2)
multiramp.jit(add)(x[:, 1])
assert x.sum() == 4 and x[0, 0] == 0
assert torch.from_dlpack(multiramp.Device().upload(x.T)).equal(x.T)
""",
}


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize("name", THEIRS)
def test_either_order(name, is_first, tmp_path):
    if name in SHARING and not importlib.util.find_spec(name):
        pytest.skip(f"{name} is too large for tools/dev to install")
    theirs = f"import {name}\n{THEIRS[name]}"
    steps = (
        [theirs, OURS, theirs]
        if is_first
        else [OURS, theirs, OURS.replace("9", "11").replace('"f"', '"i"')]
    )
    program = tmp_path / "program.py"
    program.write_text(
        "\n".join(["import os, numpy as np", *steps, SHARING.get(name, "")])
    )
    # With a cache, an LLVM might not have to run.
    caches = {
        "MULTIRAMP_CACHE_DIR": str(tmp_path / "cache"),
        "MESA_SHADER_CACHE_DISABLE": "true",
    }
    subprocess.run([sys.executable, program], env=os.environ | caches, check=True)
