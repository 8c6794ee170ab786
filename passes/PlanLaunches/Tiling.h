// Which points of a GPU launch one work-item takes.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_TILING_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_TILING_H

#include "passes/PlanLaunches/Launch.h"

#include "llvm/ADT/MapVector.h"

namespace multiramp::plan {

/// Buffers, and the bytes to which their rows are aligned.
using Alignments = llvm::MapVector<mlir::Value, int64_t>;

struct Tiling {
  /// The dimensions, from the densest on.
  llvm::SmallVector<unsigned> order;
  /// For each dimension, at most the requested lanes.
  llvm::SmallVector<int64_t> lanes;
  /// Neighbouring rows touch the same memory, so a group should cover several.
  bool sharesRows = false;
  /// What makes the dense accesses single wide ones.
  Alignments alignments;
};

/// Also lowers the requests inside the launch.
Tiling chooseTiling(const Launch &launch);

/// Lowers each request in `op` to what one work-item accesses at once.
void lowerRequests(mlir::Operation *op);

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_TILING_H
