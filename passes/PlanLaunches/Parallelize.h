// Widens a launch to all the loops that are known to be independent.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_PARALLELIZE_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_PARALLELIZE_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace multiramp::plan {

enum class Effort {
  /// Take only loops that are independent as they stand.
  Prove,
  /// Failing that, test at run time and keep a serial copy, and turn
  /// accumulations in memory into reductions or atomics.
  Rewrite,
};

/// Replaces the independent loops of the perfect nest that starts at `loop` by
/// one parallel loop, with the others inside it in their old order. Carried
/// values must be reductions that may be reordered. Gives null if no loop
/// qualifies.
mlir::scf::ParallelOp parallelize(mlir::scf::ForOp loop, Effort effort);

/// Merges into `loop` each parallel loop that is all its body does, and what
/// `parallelize` finds there.
mlir::scf::ParallelOp absorbInnerLoops(mlir::scf::ParallelOp loop);

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_PARALLELIZE_H
