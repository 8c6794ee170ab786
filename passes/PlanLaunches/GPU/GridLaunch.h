#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_GPU_GRIDLAUNCH_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_GPU_GRIDLAUNCH_H

#include "passes/PlanLaunches/GPU/KernelWriter.h"

namespace multiramp::plan {

/// Emits, just before `loops`, the dispatches that do their work: one, or up to
/// two if they reduce. Gives the cell of each result. The caller erases the
/// loops.
ValueList emitGridLaunch(const Band &loops, KernelWriter &kernels);

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_GPU_GRIDLAUNCH_H
