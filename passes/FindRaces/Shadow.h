#ifndef MULTIRAMP_PASSES_FINDRACES_SHADOW_H
#define MULTIRAMP_PASSES_FINDRACES_SHADOW_H

#include "passes/FindRaces/Suspects.h"

namespace multiramp::races {

/// Records each of `suspects` as it runs, and fails the call where it conflicts
/// with an earlier iteration of `loop`. The loop must then run in order.
void watchForRaces(mlir::scf::ParallelOp loop,
                   llvm::ArrayRef<Suspect> suspects);

} // namespace multiramp::races

#endif // MULTIRAMP_PASSES_FINDRACES_SHADOW_H
