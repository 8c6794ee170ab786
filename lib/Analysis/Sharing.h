// Whether several work-items can share the iterations of one loop, and combine
// their results afterwards.

#ifndef MULTIRAMP_LIB_ANALYSIS_SHARING_H
#define MULTIRAMP_LIB_ANALYSIS_SHARING_H

#include "lib/Analysis/Nest.h"
#include "lib/Analysis/RuntimeTest.h"

namespace multiramp {

struct Sharing {
  Recurrences recurrences;
  /// What this rests on, in the variables of the nest's analysis.
  RuntimeTest test;
  /// The ops of the body that compute the next values of the scans, in order.
  /// They can run alone, ahead of the loop.
  llvm::SmallVector<mlir::Operation *> scanOps;

  /// `loop` is in `nest`, or is its root.
  static std::optional<Sharing> prove(Nest &nest, mlir::scf::ForOp loop);

  bool has(Recurrence::Kind kind) const {
    return llvm::is_contained(
        llvm::map_range(recurrences, std::mem_fn(&Recurrence::kind)), kind);
  }

  /// Whether the work-items must exchange values as they go, and not only at
  /// the end.
  bool needsLockstep() const {
    return has(Recurrence::Kind::Scan) ||
           has(Recurrence::Kind::OrderedReduction);
  }
};

/// The operand that an iteration adds to the ordered reduction `running`, or
/// subtracts from it or multiplies it by. Null unless one op does just that.
mlir::Value findOrderedTerm(mlir::scf::ForOp loop, mlir::BlockArgument running);

/// Whether `op` or an op under it may write memory.
bool containsWrite(mlir::Operation *op);

/// Whether `op` can run again, or at another time, wherever the memory that it
/// reads is the same: it only computes and loads.
bool onlyReads(mlir::Operation *op);

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_SHARING_H
