#ifndef MULTIRAMP_CODEGEN_GPU_ESTIMATEWORK_H
#define MULTIRAMP_CODEGEN_GPU_ESTIMATEWORK_H

#include "lib/Runtime/HostProgram/WorkEstimate.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace multiramp {

/// The steps of the longest work-item of `kernel`, whose loops are `scf.for`
/// and `scf.while`. It assumes that each condition takes its longer branch.
host::WorkEstimate estimateWork(mlir::gpu::GPUFuncOp kernel);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_GPU_ESTIMATEWORK_H
