// An inspector is a scalar copy of just the loops, branches and arithmetic that
// lead to some checks. It runs at the start of a call, where a cheaper test has
// failed to show that those checks pass. So it decides exactly, and before the
// call has written anything.

#ifndef MULTIRAMP_PASSES_INSERTCHECKS_PLACE_INSPECTOR_H
#define MULTIRAMP_PASSES_INSERTCHECKS_PLACE_INSPECTOR_H

#include "multiramp/IR/LaunchOps.h"
#include "passes/InsertChecks/Place/Copier.h"

namespace multiramp::checks {

/// Whether the arguments alone decide when `check` runs, and on what.
bool canInspect(Integers &integers, CheckOp check);

/// Builds at `start` the inspector of `checks`, which are in the order of the
/// program, to run unless `passes`.
void emitInspector(Integers &integers, Copier &start, mlir::Value passes,
                   llvm::ArrayRef<CheckOp> checks,
                   llvm::function_ref<void(CheckOp)> built);

} // namespace multiramp::checks

#endif // MULTIRAMP_PASSES_INSERTCHECKS_PLACE_INSPECTOR_H
