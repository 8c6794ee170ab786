#ifndef MULTIRAMP_PASSES_EXPANDMATH_H
#define MULTIRAMP_PASSES_EXPANDMATH_H

#include "mlir/Pass/Pass.h"

namespace multiramp {
#define GEN_PASS_DECL
#include "multiramp/Passes/ExpandMath.h.inc"
} // namespace multiramp

#endif // MULTIRAMP_PASSES_EXPANDMATH_H
