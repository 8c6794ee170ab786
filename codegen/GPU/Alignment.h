#ifndef MULTIRAMP_CODEGEN_GPU_ALIGNMENT_H
#define MULTIRAMP_CODEGEN_GPU_ALIGNMENT_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace multiramp {

/// Sets `alignment` on each vector load and store for which it follows from the
/// `mr.alignment` of the kernel's arguments.
void markAlignedAccesses(mlir::gpu::GPUFuncOp kernel);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_GPU_ALIGNMENT_H
