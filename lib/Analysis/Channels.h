// A loop over points around one over their channels, as in a[x + 1, c], may
// walk memory just as one loop over both would.

#ifndef MULTIRAMP_LIB_ANALYSIS_CHANNELS_H
#define MULTIRAMP_LIB_ANALYSIS_CHANNELS_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace multiramp {

struct ChannelLoop {
  mlir::scf::ForOp loop;
  int64_t count;
  /// All the loads and stores that move with either loop.
  llvm::SmallVector<mlir::Operation *> accesses;

  /// The loop directly in `points`, if the two counters serve only as the last
  /// two subscripts of dense arrays whose last size is its constant trip count.
  static std::optional<ChannelLoop> match(mlir::scf::ForOp points);
};

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_CHANNELS_H
