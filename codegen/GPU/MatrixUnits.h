#ifndef MULTIRAMP_CODEGEN_GPU_MATRIXUNITS_H
#define MULTIRAMP_CODEGEN_GPU_MATRIXUNITS_H

#include "lib/Machine/Machine.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace multiramp {

/// Reports an `mr.contract` or `mr.load_fragments` that is no instruction of
/// `machine`, or that a partial sub-group might reach.
mlir::LogicalResult checkMatrixOps(mlir::gpu::GPUFuncOp kernel,
                                   const Machine &machine);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_GPU_MATRIXUNITS_H
