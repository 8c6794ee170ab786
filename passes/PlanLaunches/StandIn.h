#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_STANDIN_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_STANDIN_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace multiramp::plan {

/// Puts before `launch` a parallel loop over its groups and their work-items,
/// whose body is the kernel's. It shows what the launch touches, and is not fit
/// to run: erase it again.
mlir::Operation *createStandIn(mlir::gpu::LaunchFuncOp launch);

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_STANDIN_H
