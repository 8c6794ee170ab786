// Kernels in which the work-items of a group cooperate. With the schedule
// shown,
//
//   for y  {launch}                    y = the team's number
//     s = for x  {shared, grain = 4}   for x = 4 * member, step 4 * size
//       s += A[y, x]              ->     partial += A[y, x..x + 4]
//     out[y] = s                       s = partial, combined by shuffles
//                                      if member == 0: out[y] = s
//
// Each work-item is left with loops of a few lanes, for the vectorizer. Every
// function here proves the schedule that it applies, and otherwise emits
// nothing and returns false.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_DISTRIBUTE_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_DISTRIBUTE_H

#include "lib/Analysis/Band.h"
#include "passes/PlanLaunches/GPU/KernelWriter.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace multiramp::plan {

/// Rewrites the loops of `function` whose plan depends on the shape, before
/// host and device code are told apart. A launch that reduces hands its teams'
/// work to another, a launch with tiles gets a version for thin shapes, and a
/// loop with `slice` is cut into slices.
void prepareDistribution(mlir::func::FuncOp function, const Machine &machine);

/// Whether the schedule shares some loop under `op` among a team.
bool asksForTeam(mlir::Operation *op);

/// If the launch `loops` reduces and asks for a team, replaces it by one that
/// stores each point's terms and one that reduces those. Returns the first, or
/// else the unchanged launch.
mlir::scf::ForOp separateTerms(const Band &loops);

/// Emits, just before `loops`, the dispatch that does their work. The caller
/// erases the loops.
bool emitDistributedLaunch(const Band &loops, KernelWriter &kernels);

// The forms that it tries, in order.

bool emitProductTiles(const Band &loops, KernelWriter &kernels);
bool emitTransposedTiles(const Band &loops, KernelWriter &kernels);
bool emitTeams(const Band &loops, KernelWriter &kernels);

/// Runs `ops`, which are in no launch, as one group, and stores `results` in
/// `cells`.
bool emitLoneTeam(mlir::ImplicitLocOpBuilder &b,
                  llvm::ArrayRef<mlir::Operation *> ops,
                  mlir::ValueRange results, mlir::ValueRange cells,
                  KernelWriter &kernels);

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_DISTRIBUTE_H
