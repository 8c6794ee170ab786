#ifndef MULTIRAMP_PASSES_PROVEPARALLEL_H
#define MULTIRAMP_PASSES_PROVEPARALLEL_H

#include "mlir/Pass/Pass.h"

namespace multiramp {
#define GEN_PASS_DECL
#include "multiramp/Passes/ProveParallel.h.inc"
} // namespace multiramp

#endif // MULTIRAMP_PASSES_PROVEPARALLEL_H
