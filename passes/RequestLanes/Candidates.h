// The induction variables that are worth a request. These are estimates: the
// vectorizer proves each request again, so no result depends on them.

#ifndef MULTIRAMP_PASSES_REQUESTLANES_CANDIDATES_H
#define MULTIRAMP_PASSES_REQUESTLANES_CANDIDATES_H

#include "mlir/IR/Operation.h"

namespace multiramp::request {

/// One induction variable of a loop.
struct Candidate {
  mlir::Operation *loop;
  unsigned dimension;
  mlir::Value variable;
  /// The most iterations, where a constant bounds them.
  std::optional<int64_t> tripCount;
};

/// An innermost loop and the loops round it that hold no other, inner first.
using Nest = llvm::SmallVector<mlir::Operation *>;

/// The nests under `root` that are scalar, and neither have a request nor lie
/// inside one or in a hand-scheduled kernel.
llvm::SmallVector<Nest> findNests(mlir::Operation *root);

/// The variables whose iterations may run side by side, inner first.
llvm::SmallVector<Candidate> findCandidates(const Nest &nest);

} // namespace multiramp::request

#endif // MULTIRAMP_PASSES_REQUESTLANES_CANDIDATES_H
