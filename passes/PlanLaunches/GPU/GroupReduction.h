#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_GPU_GROUPREDUCTION_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_GPU_GROUPREDUCTION_H

#include "lib/Machine/Machine.h"
#include "passes/PlanLaunches/Common/Combiner.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace multiramp::plan {

/// `value` in the work-item whose lane differs by `mask`.
mlir::Value shuffleXor(mlir::ImplicitLocOpBuilder &b, mlir::Value value,
                       int64_t mask, int64_t width);

/// Combines `values` over the first `count` work-items of the group, in an
/// order that depends on `count` alone. Every item must get here. Item 0 then
/// runs `finish` on the total, which means nothing if `count` is 0.
void emitGroupReduction(mlir::ImplicitLocOpBuilder &b,
                        mlir::gpu::GPUFuncOp kernel, const Machine &machine,
                        const Combiner &combiner, mlir::ValueRange values,
                        const Index &count,
                        llvm::function_ref<void(mlir::ValueRange)> finish);

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_GPU_GROUPREDUCTION_H
