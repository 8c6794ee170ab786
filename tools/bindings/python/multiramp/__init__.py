"""Runs plain loops at the speed of a tuned library, on CPUs and GPUs.

`jit` compiles a Python function of NumPy arrays. To host a language of your own,
record its programs with a `Builder` and the functions of `multiramp.ops`, and compile
them with a `JIT`.
"""

from multiramp import ops
from multiramp._builder import Builder
from multiramp._compiler import JIT, CompileOptions
from multiramp._error import Error, SourceLocation
from multiramp._jit.function import Function, jit
from multiramp._native import (
    VERSION,
    Access,
    Artifact,
    Barrier,
    Buffer,
    CacheStatistics,
    Device,
    DeviceInfo,
    DeviceLimits,
    Event,
    FloatMode,
    Kernel,
    MemoryStatistics,
    NestTime,
    Op,
    Order,
    Parameter,
    Query,
    Queue,
    QueueStatistics,
    Remark,
    RemarkKind,
    ScalarType,
    Shuffle,
    Source,
)
from multiramp._traced import Array, Value, Variable

__version__ = VERSION

i8, i16, i32, i64 = ScalarType.I8, ScalarType.I16, ScalarType.I32, ScalarType.I64
u8, u16, u32, u64 = ScalarType.U8, ScalarType.U16, ScalarType.U32, ScalarType.U64
f16, bf16, f32, f64 = ScalarType.F16, ScalarType.BF16, ScalarType.F32, ScalarType.F64
boolean, index = ScalarType.BOOL, ScalarType.INDEX

__all__ = [
    "JIT",
    "Access",
    "Array",
    "Artifact",
    "Barrier",
    "Buffer",
    "Builder",
    "CacheStatistics",
    "CompileOptions",
    "Device",
    "DeviceInfo",
    "DeviceLimits",
    "Error",
    "Event",
    "FloatMode",
    "Function",
    "Kernel",
    "MemoryStatistics",
    "NestTime",
    "Op",
    "Order",
    "Parameter",
    "Query",
    "Queue",
    "QueueStatistics",
    "Remark",
    "RemarkKind",
    "ScalarType",
    "Shuffle",
    "Source",
    "SourceLocation",
    "Value",
    "Variable",
    "bf16",
    "boolean",
    "f16",
    "f32",
    "f64",
    "i8",
    "i16",
    "i32",
    "i64",
    "index",
    "jit",
    "ops",
    "u8",
    "u16",
    "u32",
    "u64",
]
