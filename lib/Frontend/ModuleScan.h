// Verifying, copying and writing a module all recurse without a limit, so one
// that an embedder has built is measured first.

#ifndef MULTIRAMP_LIB_FRONTEND_MODULESCAN_H
#define MULTIRAMP_LIB_FRONTEND_MODULESCAN_H

#include "mlir/IR/BuiltinOps.h"

#include <optional>
#include <string>

namespace multiramp {

/// Why `module` is too deep to be written as bytecode. It leaves some slack:
/// `scanBytecode` then applies the exact limits.
std::optional<std::string> scanModule(mlir::ModuleOp module);

} // namespace multiramp

#endif // MULTIRAMP_LIB_FRONTEND_MODULESCAN_H
