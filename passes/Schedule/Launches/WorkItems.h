// Which points of a GPU launch one work-item takes.

#ifndef MULTIRAMP_PASSES_SCHEDULE_LAUNCHES_WORKITEMS_H
#define MULTIRAMP_PASSES_SCHEDULE_LAUNCHES_WORKITEMS_H

#include "lib/Analysis/Band.h"
#include "lib/IR/Schedule.h"
#include "lib/Machine/Machine.h"

namespace multiramp::schedule {

/// Lowers each request under `root` to what one work-item accesses at once.
void lowerRequests(mlir::Operation *root, const Machine &machine);

/// Makes the `independent` loops of `band` a launch. `proof` says whether that
/// takes a run-time test, and whether it reorders accumulations.
void scheduleGrid(Nest &nest, const Band &band, const Band &independent,
                  const Schedule &proof);

} // namespace multiramp::schedule

#endif // MULTIRAMP_PASSES_SCHEDULE_LAUNCHES_WORKITEMS_H
