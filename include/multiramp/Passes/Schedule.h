#ifndef MULTIRAMP_PASSES_SCHEDULE_H
#define MULTIRAMP_PASSES_SCHEDULE_H

#include "mlir/Pass/Pass.h"

namespace multiramp {
#define GEN_PASS_DECL
#include "multiramp/Passes/Schedule.h.inc"

struct Machine;

/// For a pass that runs alone, and so needs one step of the scheduler first.
enum class ScheduleStep { Launches, Lanes };
std::unique_ptr<mlir::Pass> createSchedulePass(const Machine &machine,
                                               ScheduleStep step);
} // namespace multiramp

#endif // MULTIRAMP_PASSES_SCHEDULE_H
