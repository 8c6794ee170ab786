#ifndef MULTIRAMP_PASSES_SCHEDULE_H
#define MULTIRAMP_PASSES_SCHEDULE_H

#include "mlir/Pass/Pass.h"

namespace multiramp {
#define GEN_PASS_DECL
#include "multiramp/Passes/Schedule.h.inc"

struct Machine;

/// The scheduler, for a machine that need have no name.
std::unique_ptr<mlir::Pass>
createSchedulePass(const Machine &machine, const SchedulePassOptions &options);
} // namespace multiramp

#endif // MULTIRAMP_PASSES_SCHEDULE_H
