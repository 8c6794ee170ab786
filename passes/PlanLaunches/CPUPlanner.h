#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_CPUPLANNER_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_CPUPLANNER_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace multiramp::plan {

/// Turns each outermost parallel loop into `mr.launch` of a new function in
/// `symbols`. A loop that is always too small for threads stays as it is.
mlir::LogicalResult planForCPU(mlir::func::FuncOp function,
                               mlir::SymbolTable &symbols);

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_CPUPLANNER_H
