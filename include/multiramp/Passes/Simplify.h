#ifndef MULTIRAMP_PASSES_SIMPLIFY_H
#define MULTIRAMP_PASSES_SIMPLIFY_H

#include "mlir/Pass/Pass.h"

namespace multiramp {
#define GEN_PASS_DECL
#include "multiramp/Passes/Simplify.h.inc"
} // namespace multiramp

#endif // MULTIRAMP_PASSES_SIMPLIFY_H
