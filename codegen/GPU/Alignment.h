#ifndef MULTIRAMP_CODEGEN_GPU_ALIGNMENT_H
#define MULTIRAMP_CODEGEN_GPU_ALIGNMENT_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace multiramp {

/// No access gains from more. As a power of two, it survives wrapping. The
/// arrays that a kernel allocates, for its group or for a work-item, have it.
inline constexpr int64_t kMaxAlignment = 16;

/// Turns each `mr.async_copy` into a load and a store. With `keepsAligned`,
/// those stay whose two addresses are proved to be multiples of their size.
void expandAsyncCopies(mlir::gpu::GPUFuncOp kernel, bool keepsAligned);

/// Sets `alignment` on each load and store for which it follows from the
/// `mr.alignment` of the kernel's arguments, or from `kMaxAlignment`.
void markAlignedAccesses(mlir::gpu::GPUFuncOp kernel);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_GPU_ALIGNMENT_H
