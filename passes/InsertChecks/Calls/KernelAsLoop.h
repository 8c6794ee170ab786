#ifndef MULTIRAMP_PASSES_INSERTCHECKS_CALLS_KERNELASLOOP_H
#define MULTIRAMP_PASSES_INSERTCHECKS_CALLS_KERNELASLOOP_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace multiramp::checks {

/// Puts before `launch` a parallel loop over its groups and their work-items,
/// whose body is the kernel's. It shows what the launch touches, and must not
/// run: the caller erases it.
mlir::Operation *createKernelAsLoop(mlir::gpu::LaunchFuncOp launch);

} // namespace multiramp::checks

#endif // MULTIRAMP_PASSES_INSERTCHECKS_CALLS_KERNELASLOOP_H
