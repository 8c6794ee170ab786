// The nests that can be blocked and packed: independent points, at each of
// which a chain of loops may reduce.

#ifndef MULTIRAMP_LIB_ANALYSIS_BLOCKING_H
#define MULTIRAMP_LIB_ANALYSIS_BLOCKING_H

#include "lib/Analysis/Stage.h"

namespace multiramp {

struct BlockableNest {
  /// The band's independent loops.
  Band points;
  /// The loops inside them, each the only loop in the one before. All have
  /// fixed trip counts.
  Band reductions;

  static std::optional<BlockableNest> match(Nest &nest);

  /// The loads of the innermost loop that move along `columns`, one of the
  /// points, and can be made ahead of the nest.
  llvm::SmallVector<const MemoryAccess *>
  findPackable(Nest &nest, mlir::scf::ForOp columns) const;

  /// How the first reduction loop can stop and go on later.
  struct Suspension {
    /// The store whose element can hold the carried value meanwhile; null if
    /// the loop accumulates in memory anyway.
    mlir::memref::StoreOp store;
  };
  std::optional<Suspension> findSuspension() const;
};

/// Whether the subscripts of `access` are computed from the counter of `loop`.
bool dependsOnCounter(const MemoryAccess &access, mlir::scf::ForOp loop);

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_BLOCKING_H
