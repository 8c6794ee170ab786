#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_H

#include "mlir/Pass/Pass.h"

namespace multiramp {
#define GEN_PASS_DECL
#include "multiramp/Passes/FlattenRamps.h.inc"
} // namespace multiramp

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_H
