// The last steps on kernels, before a target takes them.

#ifndef MULTIRAMP_CODEGEN_GPU_KERNELS_H
#define MULTIRAMP_CODEGEN_GPU_KERNELS_H

#include "multiramp/Artifact.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace multiramp {

/// The kernels of every `gpu.module` in `module`, in order.
llvm::SmallVector<mlir::gpu::GPUFuncOp> collectKernels(mlir::ModuleOp module);

/// Leaves one `gpu.module`, with the kernels in order, and erases the host
/// code. Every symbol gets a distinct C identifier as its name.
mlir::gpu::GPUModuleOp mergeKernels(mlir::ModuleOp module);

/// Gives a kernel that has been through the vector passes the form that
/// `GPUBackend::emit` promises.
mlir::LogicalResult legalizeKernel(mlir::gpu::GPUFuncOp kernel);

/// All that does not depend on which GPU runs it.
GridKernel describeGPUKernel(mlir::gpu::GPUFuncOp kernel);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_GPU_KERNELS_H
