#ifndef MULTIRAMP_PASSES_INSERTCHECKS_CALLS_CALLCHECKS_H
#define MULTIRAMP_PASSES_INSERTCHECKS_CALLS_CALLCHECKS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace multiramp::checks {

/// Starts `function` with an `mr.check` for each subscript whose extremes
/// follow from the arguments and are certainly reached. No valid call is
/// refused.
void addCallChecks(mlir::func::FuncOp function);

} // namespace multiramp::checks

#endif // MULTIRAMP_PASSES_INSERTCHECKS_CALLS_CALLCHECKS_H
