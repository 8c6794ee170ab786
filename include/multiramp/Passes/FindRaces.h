#ifndef MULTIRAMP_PASSES_FINDRACES_H
#define MULTIRAMP_PASSES_FINDRACES_H

#include "mlir/Pass/Pass.h"

namespace multiramp {
#define GEN_PASS_DECL
#include "multiramp/Passes/FindRaces.h.inc"
} // namespace multiramp

#endif // MULTIRAMP_PASSES_FINDRACES_H
