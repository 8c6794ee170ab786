#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_CALLCHECKS_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_CALLCHECKS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace multiramp::plan {

/// Starts `function` with an `mr.check` for each subscript whose extremes
/// follow from the arguments and are certainly reached. No valid call is
/// refused.
void addCallChecks(mlir::func::FuncOp function);

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_CALLCHECKS_H
