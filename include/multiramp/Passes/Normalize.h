#ifndef MULTIRAMP_PASSES_NORMALIZE_H
#define MULTIRAMP_PASSES_NORMALIZE_H

#include "mlir/Pass/Pass.h"

namespace multiramp {
#define GEN_PASS_DECL
#include "multiramp/Passes/Normalize.h.inc"
} // namespace multiramp

#endif // MULTIRAMP_PASSES_NORMALIZE_H
