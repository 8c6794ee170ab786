#ifndef MULTIRAMP_PASSES_IMPORT_H
#define MULTIRAMP_PASSES_IMPORT_H

#include "mlir/Pass/Pass.h"

namespace multiramp {
#define GEN_PASS_DECL
#include "multiramp/Passes/Import.h.inc"
} // namespace multiramp

#endif // MULTIRAMP_PASSES_IMPORT_H
