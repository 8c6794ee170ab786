// One loop whose iterations are dealt out to the members of a team.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_SHAREDLOOP_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_SHAREDLOOP_H

#include "lib/Analysis/Sharing.h"
#include "passes/PlanLaunches/Distribute/Team.h"

namespace multiramp::plan {

/// The members take turns with runs of the loop's `grain`, unless `isActive` is
/// false. Each gets the loop's results. `mapping` has the values from outside
/// the loop.
ValueList emitSharedLoop(Team &team, mlir::scf::ForOp loop,
                         const Sharing &sharing, mlir::IRMapping mapping,
                         mlir::Value isActive);

/// The most local memory that this takes.
int64_t countLocalBytes(mlir::scf::ForOp loop, const Sharing &sharing,
                        const Machine &machine, bool alternates);

/// Copies the `scanOps` of `loop` for one iteration, and gives the next value
/// of each scan.
ValueList emitScanStep(mlir::OpBuilder &b, mlir::scf::ForOp loop,
                       const Sharing &sharing, mlir::IRMapping mapping,
                       mlir::Value iteration, mlir::ValueRange running);

/// `lhs` and `rhs` combined by the op of a reduction or scan.
mlir::Value combine(mlir::ImplicitLocOpBuilder &b, const Recurrence &recurrence,
                    mlir::Value lhs, mlir::Value rhs);
mlir::Value identityFor(mlir::ImplicitLocOpBuilder &b,
                        const Recurrence &recurrence, mlir::Type type);

/// Partial results can overflow, or be infinite, where the total is not.
void dropPromisesOf(const Recurrences &recurrences);

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_SHAREDLOOP_H
