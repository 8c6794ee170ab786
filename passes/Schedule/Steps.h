// The steps of the scheduler, in order. Each reads loops in normal form, and
// writes only their attributes.

#ifndef MULTIRAMP_PASSES_SCHEDULE_STEPS_H
#define MULTIRAMP_PASSES_SCHEDULE_STEPS_H

#include "lib/Machine/Machine.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace multiramp::schedule {

// The steps that transform-loops must follow at once.

/// Versions `function` on the overlap of its arguments, if later steps gain.
void chooseOverlapTest(mlir::func::FuncOp function, const Machine &machine);
/// Distributes the loops that keep a statement from its best order.
void chooseDistribution(mlir::func::FuncOp function, const Machine &machine);
/// Orders each band: independent loops as memory is laid out, then reductions.
void chooseOrder(mlir::func::FuncOp function, const Machine &machine);
/// Merges each nest that accumulates with the one that fills its sums.
void chooseFills(mlir::func::FuncOp function, const Machine &machine);
void chooseInlining(mlir::func::FuncOp function, const Machine &machine);
/// Merges the neighbouring nests that touch the same data at each point.
void chooseMerging(mlir::func::FuncOp function, const Machine &machine);
/// Fuses stages tile by tile, and the steps of stencils in wavefronts.
void chooseTiles(mlir::func::FuncOp function, const Machine &machine);
/// Peels the borders of the loops whose dense subscripts are clamped.
void chooseBorders(mlir::func::FuncOp function, const Machine &machine);
bool gainsFromPeeling(mlir::scf::ForOp loop);
/// Flattens the rows whose points have only a few channels.
void chooseFlattening(mlir::func::FuncOp function, const Machine &machine);
/// Gives private copies to the parallel loops that share accumulations.
void chooseCopies(mlir::func::FuncOp function, const Machine &machine);
/// Blocks and packs the nests that reuse data, around their register tiles.
void chooseBlocks(mlir::func::FuncOp function, const Machine &machine);

// The last steps, which run together.

struct RequestOptions {
  /// Whether the requests are the scheduler's own affair, which `strict` and
  /// the remarks on requests do not see.
  bool arePrivate = false;
  /// If set, one loop of each nest gets a request, for so many lanes.
  int64_t lanes = 0;
};

/// Gives requests to the nests under `root` that have none.
void chooseRequests(mlir::Operation *root, const Machine &machine,
                    RequestOptions options = {});

/// Chooses the loops that a CPU's threads share. With `onlyParallel`, a serial
/// loop is never one.
void chooseTasks(mlir::func::FuncOp function, const Machine &machine,
                 bool onlyParallel);

/// Chooses the loops that are a GPU's grids, and what one work-item takes.
void chooseGrids(mlir::func::FuncOp function, const Machine &machine);

/// Shapes a register tile for each nest of requests under `root`.
void chooseLanes(mlir::Operation *root, const Machine &machine);
/// The same for the one nest at `root`.
void shapeTile(mlir::scf::ForOp root, const Machine &machine);

/// Keeps the elements that a GPU's launches update in registers.
void chooseHeldUpdates(mlir::func::FuncOp function);

/// Chooses what the work-items of a GPU's groups do together. It runs once the
/// launches are in place.
void chooseGroups(mlir::func::FuncOp function, const Machine &machine);

/// Gives each nest a remark that shows its schedule.
void explainSchedules(mlir::func::FuncOp function);

} // namespace multiramp::schedule

#endif // MULTIRAMP_PASSES_SCHEDULE_STEPS_H
