// Loops that have nothing left to do once a test of their carried values has
// flipped, which is how a `for` loop spells a `break`.

#ifndef MULTIRAMP_LIB_ANALYSIS_SEARCH_H
#define MULTIRAMP_LIB_ANALYSIS_SEARCH_H

#include "lib/Analysis/MemoryAccess.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace multiramp {

struct Search {
  /// A carried `i1`, or a comparison of a carried value with an invariant.
  mlir::Value test;
  /// The search goes on while `test` is this.
  bool goesOnIf;

  /// `loop` is in normal form.
  static std::optional<Search> match(mlir::scf::ForOp loop);

  /// What `condition` is in each iteration that still searches, if that is
  /// fixed.
  std::optional<bool> outcomeOf(mlir::Value condition) const;

  /// Whether lanes can tell which iterations change nothing, without running an
  /// op that could fault where the scalar loop has already stopped. If so,
  /// gives the loads that this takes. Each runs in every iteration that
  /// searches, and steps through memory by a small constant.
  std::optional<llvm::SmallVector<mlir::memref::LoadOp>>
  findProbedLoads(mlir::scf::ForOp loop) const;
};

/// Whether `op`, and all in it, gives a defined result for any operands once
/// its flags are dropped, and has no effect.
bool isHarmless(mlir::Operation *op);

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_SEARCH_H
