// The last steps on kernels, before a target takes them.

#ifndef MULTIRAMP_CODEGEN_GPU_KERNELS_H
#define MULTIRAMP_CODEGEN_GPU_KERNELS_H

#include "codegen/GPU/Checks/CheckReporter.h"
#include "lib/Machine/Machine.h"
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
mlir::LogicalResult legalizeKernel(mlir::gpu::GPUFuncOp kernel,
                                   const Machine &machine);

/// Whether nothing writes the memory of parameter `index` while the legalized
/// `kernel` runs.
bool isInvariantBuffer(mlir::gpu::GPUFuncOp kernel, unsigned index);

/// Lowers the checks of a legalized kernel, as `lowerChecks` does, and returns
/// the part of its description that does not depend on which GPU runs it.
GridKernel finishKernel(mlir::gpu::GPUFuncOp kernel, bool followsChecks,
                        CheckMessageTable &messages);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_GPU_KERNELS_H
