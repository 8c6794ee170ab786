"""The compiler, for programs from a Builder or in MLIR."""

import functools
import os
from collections.abc import Mapping
from typing import Literal, TypedDict, Unpack, overload

from multiramp import _native
from multiramp._builder import Builder, to_float_mode
from multiramp._error import Error
from multiramp._native import (
    Artifact,
    CacheStatistics,
    Device,
    FloatMode,
    Kernel,
    OutputForm,
    Source,
)

Program = Builder | Source | str | bytes


class CompileOptions(TypedDict, total=False):
    """The keywords of a compilation. Each flag is off by default."""

    entry: str
    """The function or hand-scheduled kernel to compile, if there are several."""
    float_mode: FloatMode | str
    """Adds the freedoms of this mode to every float operation."""
    constants: Mapping[str | int, float]
    """Fixes scalar parameters, by name or position. The kernel does not take them."""
    strict: bool
    """Makes it an error for a request to stay scalar."""
    as_written: bool
    """Does not fuse, block or pack loops. Only requests get lanes."""
    request_lanes: bool
    """Chooses lanes for nests without a request, even with `as_written`."""
    checked: bool
    """For debugging: runs in scalar order, and finds races."""
    unchecked: bool
    """Keeps only the checks at the start of a call."""
    flush_denormals: bool
    """Lets the kernel treat denormals as zero."""
    no_matrix_units: bool
    """Keeps products off the matrix units of a GPU."""
    profile: bool
    """Times each loop nest, for `Queue.take_profile`."""
    backend: Mapping[str, str]
    """Options for the back end that loads the kernel."""


def _convert_options(options: CompileOptions) -> _native.CompileOptions:
    if unknown := sorted(set(options) - set(CompileOptions.__annotations__)):
        raise TypeError(f"there is no compile option '{unknown[0]}'")
    converted = {
        **options,
        "float_mode": to_float_mode(options.get("float_mode", FloatMode.EXACT)),
        "constants": list(options.get("constants", {}).items()),
    }
    return _native.CompileOptions(**converted)  # type: ignore[arg-type]


def _to_source(program: Program) -> Source:
    if isinstance(program, Builder):
        return program.finish()
    return program if isinstance(program, Source) else Source(program)


_open_by_name = functools.cache(Device)


def open_device(device: Device | str) -> Device:
    """All users of one name share one Device."""
    return device if isinstance(device, Device) else _open_by_name(device)


class JIT:
    """Compiles and caches kernels. Threads may share one, and compile at once.

    The cache has a level in memory and one on disk. A size of 0 turns a level off.
    By default the folder is `$MULTIRAMP_CACHE_DIR`, or else `~/.cache/multiramp`.
    `threads` bounds the threads that compile one large program; 0 uses each core.
    """

    __module__ = "multiramp"

    def __init__(
        self,
        *,
        cache: bool = True,
        cache_folder: str | os.PathLike[str] = "",
        max_memory_cache_bytes: int | None = None,
        max_disk_cache_bytes: int | None = None,
        threads: int = 0,
    ) -> None:
        folder = os.fspath(cache_folder)
        self._compiler = _native.Compiler(
            cache, folder, max_memory_cache_bytes, max_disk_cache_bytes, threads
        )

    def compile(
        self,
        program: Program,
        device: Device | str = "cpu",
        **options: Unpack[CompileOptions],
    ) -> Kernel:
        """Compiles a Builder's program, or MLIR, and loads it on `device`."""
        source, converted = _to_source(program), _convert_options(options)
        return self._compiler.compile_for_device(source, open_device(device), converted)

    def compile_artifact(
        self, program: Program, target: str = "host", **options: Unpack[CompileOptions]
    ) -> Artifact:
        """Compiles for a target that this machine need not have, such as "sm_90"."""
        source, converted = _to_source(program), _convert_options(options)
        return self._compiler.compile_for_target(source, target, converted)

    def load(self, artifact: Artifact, device: Device | str = "cpu") -> Kernel:
        """Loads an artifact on `device`, without compiling."""
        return self._compiler.load(artifact, open_device(device))

    @overload
    def emit(
        self,
        program: Program,
        form: Literal["mlir", "llvm", "asm", "header"],
        target: str = "host",
        **options: Unpack[CompileOptions],
    ) -> str: ...
    @overload
    def emit(
        self,
        program: Program,
        form: Literal["binary", "artifact"],
        target: str = "host",
        **options: Unpack[CompileOptions],
    ) -> bytes: ...
    def emit(
        self,
        program: Program,
        form: str,
        target: str = "host",
        **options: Unpack[CompileOptions],
    ) -> str | bytes:
        """Returns the output of one stage, as `ir-compile --emit` does."""
        forms = {name.lower(): one for name, one in OutputForm.__members__.items()}
        if form not in forms:
            raise Error(f"unknown form '{form}'; the forms are {', '.join(forms)}")
        source, converted = _to_source(program), _convert_options(options)
        output = self._compiler.emit(source, target, forms[form], converted)
        return (
            output
            if form in ("binary", "artifact")
            else output.decode(errors="replace")
        )

    @property
    def cache_statistics(self) -> CacheStatistics:
        """The hits and misses of this JIT's cache."""
        return self._compiler.cache_statistics


@functools.cache
def default_jit() -> JIT:
    return JIT()
