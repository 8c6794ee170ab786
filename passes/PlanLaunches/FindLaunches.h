#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_FINDLAUNCHES_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_FINDLAUNCHES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace multiramp::plan {

/// Rewrites `function` so that its outermost parallel loops are just what
/// should run as a grid on a GPU, each with as many dimensions as it can have.
mlir::LogicalResult findLaunches(mlir::func::FuncOp function);

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_FINDLAUNCHES_H
