#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace multiramp {
#define GEN_PASS_DECL
#include "multiramp/Passes/PlanLaunches.h.inc"
} // namespace multiramp

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_H
