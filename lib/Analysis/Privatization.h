#ifndef MULTIRAMP_LIB_ANALYSIS_PRIVATIZATION_H
#define MULTIRAMP_LIB_ANALYSIS_PRIVATIZATION_H

#include "lib/Analysis/Nest.h"

namespace multiramp {

/// The buffers that the iterations of a loop share only by accumulating into
/// them. With a copy of those for each range of iterations, the ranges are
/// independent.
struct Privatization {
  struct Target {
    CombiningKind kind;
    /// The loads, stores and atomics.
    llvm::SmallVector<mlir::Operation *> accesses;
    bool hasAtomics = false;
    /// Whether atomics could do the same, with one result in any order.
    bool isExactAsAtomic = true;
  };

  llvm::MapVector<mlir::Value, Target> targets;
  /// What this rests on, in the variables of the nest's analysis.
  RuntimeTest test;

  /// For the root of `nest`. Nothing if it shares no buffer.
  static std::optional<Privatization> match(Nest &nest);
};

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_PRIVATIZATION_H
