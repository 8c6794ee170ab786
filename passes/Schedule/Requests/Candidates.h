// The loops that are worth a request. The vectorizer proves each request again,
// so no result depends on these.

#ifndef MULTIRAMP_PASSES_SCHEDULE_REQUESTS_CANDIDATES_H
#define MULTIRAMP_PASSES_SCHEDULE_REQUESTS_CANDIDATES_H

#include "lib/Analysis/Nest.h"

namespace multiramp::schedule {

/// An innermost loop and the loops around it that hold no other, inner first.
using LoopChain = llvm::SmallVector<mlir::scf::ForOp>;

/// The chains under `root` that are scalar, and neither have a request nor lie
/// inside one or in a hand-scheduled kernel.
llvm::SmallVector<LoopChain> findChains(mlir::Operation *root);

/// The loops of `chain` whose iterations may run as lanes, inner first. `nest`
/// is that of its outermost loop.
llvm::SmallVector<const NestLoop *> findCandidates(Nest &nest,
                                                   const LoopChain &chain);

} // namespace multiramp::schedule

#endif // MULTIRAMP_PASSES_SCHEDULE_REQUESTS_CANDIDATES_H
