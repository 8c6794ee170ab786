// What hand-scheduled kernels need beyond functions.

#ifndef MULTIRAMP_PASSES_INSERTCHECKS_PLACE_KERNELS_H
#define MULTIRAMP_PASSES_INSERTCHECKS_PLACE_KERNELS_H

#include "passes/InsertChecks/Prove/Integers.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/IRMapping.h"

namespace multiramp::checks {

/// Makes `kernel` ask for each id and size once, at its start. Gives the ids of
/// the work-item along x, y and z, and then those of the group.
llvm::SmallVector<Counter, 0> gatherIds(mlir::gpu::GPUFuncOp kernel);

/// Null if `launch` names no `gpu.func`.
mlir::gpu::GPUFuncOp findKernel(mlir::gpu::LaunchFuncOp launch,
                                mlir::SymbolTableCollection &symbols);

/// Puts before `launch` a parallel loop over its groups and their work-items,
/// whose body is a copy of `kernel`'s. It shows what the launch touches, and
/// must not run: the caller erases it. Null if there is no such loop.
mlir::Operation *createKernelAsLoop(mlir::gpu::LaunchFuncOp launch,
                                    mlir::gpu::GPUFuncOp kernel,
                                    mlir::IRMapping &copies);

/// The loops of a kernel are not normalized, and compare after they step. This
/// makes those whose last step may wrap count their iterations instead.
void countIterations(Integers &integers);

} // namespace multiramp::checks

#endif // MULTIRAMP_PASSES_INSERTCHECKS_PLACE_KERNELS_H
