// What an artifact says of a kernel, as far as no target changes it.

#ifndef MULTIRAMP_CODEGEN_COMMON_DESCRIBEKERNEL_H
#define MULTIRAMP_CODEGEN_COMMON_DESCRIBEKERNEL_H

#include "multiramp/Artifact.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace multiramp {

/// Where the workgroup arrays of a kernel lie in its local memory, in bytes.
/// Numbers that do not fit stop at the largest, which no device accepts.
struct LocalMemoryLayout {
  llvm::SmallVector<uint32_t> offsets;
  uint32_t bytes = 0;
};

/// Each array is aligned to its element and to `alignment`.
LocalMemoryLayout layOutLocalMemory(mlir::gpu::GPUFuncOp kernel,
                                    uint64_t alignment = 1);

GridKernel describeKernel(mlir::gpu::GPUFuncOp kernel,
                          const LocalMemoryLayout &localMemory);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_COMMON_DESCRIBEKERNEL_H
