#ifndef MULTIRAMP_PASSES_TRANSFORMLOOPS_H
#define MULTIRAMP_PASSES_TRANSFORMLOOPS_H

#include "mlir/Pass/Pass.h"

namespace multiramp {
#define GEN_PASS_DECL
#include "multiramp/Passes/TransformLoops.h.inc"
} // namespace multiramp

#endif // MULTIRAMP_PASSES_TRANSFORMLOOPS_H
