#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_GRIDLAUNCH_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_GRIDLAUNCH_H

#include "passes/PlanLaunches/Kernels.h"

namespace multiramp::plan {

/// Emits, just before `loop`, the dispatches that do its work: one, or up to
/// two if it reduces. Gives the cell of each result. The caller erases `loop`.
ValueList emitGridLaunch(mlir::scf::ParallelOp loop, Kernels &kernels);

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_GRIDLAUNCH_H
