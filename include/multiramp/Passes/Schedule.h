#ifndef MULTIRAMP_PASSES_SCHEDULE_H
#define MULTIRAMP_PASSES_SCHEDULE_H

#include "mlir/Pass/Pass.h"

namespace multiramp {
/// The steps of the scheduler, in the order in which the pipeline takes them.
enum class ScheduleStep {
  Overlap,
  Distribution,
  Order,
  Fills,
  Inlining,
  Merging,
  Tiles,
  Borders,
  Channels,
  Copies,
  Blocks,
  /// Requests for the nests that have none, then `Launches` and `Lanes`.
  Last,
  Launches,
  Lanes,
  Groups,
};

#define GEN_PASS_DECL
#include "multiramp/Passes/Schedule.h.inc"

struct Machine;

/// The scheduler, for a machine that need have no name.
std::unique_ptr<mlir::Pass>
createSchedulePass(const Machine &machine, const SchedulePassOptions &options);
} // namespace multiramp

#endif // MULTIRAMP_PASSES_SCHEDULE_H
