#ifndef MULTIRAMP_PASSES_INSERTCHECKS_H
#define MULTIRAMP_PASSES_INSERTCHECKS_H

#include "mlir/Pass/Pass.h"

namespace multiramp {
#define GEN_PASS_DECL
#include "multiramp/Passes/InsertChecks.h.inc"
} // namespace multiramp

#endif // MULTIRAMP_PASSES_INSERTCHECKS_H
