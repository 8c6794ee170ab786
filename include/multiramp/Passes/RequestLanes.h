#ifndef MULTIRAMP_PASSES_REQUESTLANES_H
#define MULTIRAMP_PASSES_REQUESTLANES_H

#include "mlir/Pass/Pass.h"

namespace multiramp {
#define GEN_PASS_DECL
#include "multiramp/Passes/RequestLanes.h.inc"
} // namespace multiramp

#endif // MULTIRAMP_PASSES_REQUESTLANES_H
