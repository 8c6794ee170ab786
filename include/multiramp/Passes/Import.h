#ifndef MULTIRAMP_PASSES_IMPORT_H
#define MULTIRAMP_PASSES_IMPORT_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace multiramp {
#define GEN_PASS_DECL
#include "multiramp/Passes/Import.h.inc"

/// The first half of `--mr-import`: converts what front ends emit to the core
/// language. It may load dialects. `options.core` is not read.
mlir::LogicalResult convertToCore(mlir::ModuleOp module,
                                  const ImportPassOptions &options);
} // namespace multiramp

#endif // MULTIRAMP_PASSES_IMPORT_H
