// The benchmarks. Each prints a table, and fails if a result is wrong.

#ifndef MULTIRAMP_TOOLS_BENCH_BENCH_H
#define MULTIRAMP_TOOLS_BENCH_BENCH_H

#include "multiramp/Result.h"
#include "multiramp/Source.h"

namespace multiramp::bench {

/// One thread of ours against one thread of OpenBLAS.
Result<void> benchMatrixMultiply();

/// From text to a callable kernel, in a process that has compiled before.
Result<void> benchCompileTime();

/// The examples of docs/examples/batching on Vulkan, deferred against eager.
Result<void> benchBatching();

/// `C += A * B` in f32, with a request for 6 x 64 lanes.
Source getMatrixMultiply();

} // namespace multiramp::bench

#endif // MULTIRAMP_TOOLS_BENCH_BENCH_H
