#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_GPU_GPUPLANNER_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_GPU_GPUPLANNER_H

#include "lib/Machine/Machine.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace multiramp::plan {

/// Leaves only host code in `function`: control flow, scalar `arith`, buffers
/// and their views, `gpu.launch_func`, and loads and stores of single values.
/// All else moves into the kernels of a new `gpu.module` in `symbols`.
mlir::LogicalResult planForGPU(mlir::func::FuncOp function,
                               mlir::SymbolTable &symbols,
                               const Machine &machine);

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_GPU_GPUPLANNER_H
