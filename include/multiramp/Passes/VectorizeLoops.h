#ifndef MULTIRAMP_PASSES_VECTORIZELOOPS_H
#define MULTIRAMP_PASSES_VECTORIZELOOPS_H

#include "mlir/Pass/Pass.h"

namespace multiramp {
#define GEN_PASS_DECL
#include "multiramp/Passes/VectorizeLoops.h.inc"
} // namespace multiramp

#endif // MULTIRAMP_PASSES_VECTORIZELOOPS_H
