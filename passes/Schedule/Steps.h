// The steps of the scheduler, in order. Each reads loops in normal form, and
// writes only their attributes.

#ifndef MULTIRAMP_PASSES_SCHEDULE_STEPS_H
#define MULTIRAMP_PASSES_SCHEDULE_STEPS_H

#include "lib/Machine/Machine.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace multiramp::schedule {

/// Gives requests to the nests under `root` that have none. With `lanes`, only
/// the densest loop of each gets one, for that many.
void chooseRequests(mlir::Operation *root, const Machine &machine,
                    int64_t lanes = 0);

/// Chooses the loops that a CPU's threads share.
void chooseTasks(mlir::func::FuncOp function, const Machine &machine);
/// Chooses the loops that are a GPU's grids, and what one work-item takes.
void chooseGrids(mlir::func::FuncOp function, const Machine &machine);

/// Shapes a register tile for each nest of requests under `root`.
void chooseLanes(mlir::Operation *root, const Machine &machine);

} // namespace multiramp::schedule

#endif // MULTIRAMP_PASSES_SCHEDULE_STEPS_H
