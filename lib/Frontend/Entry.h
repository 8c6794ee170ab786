#ifndef MULTIRAMP_LIB_FRONTEND_ENTRY_H
#define MULTIRAMP_LIB_FRONTEND_ENTRY_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace multiramp {

/// The function or kernel called `name`, or the default one if that is empty.
/// An error lists the candidates.
mlir::FailureOr<mlir::FunctionOpInterface> chooseEntry(mlir::ModuleOp module,
                                                       llvm::StringRef name);

/// Erases what `entry` does not reach, and makes the other functions private.
/// Refuses recursion.
mlir::LogicalResult keepOnlyEntry(mlir::ModuleOp module,
                                  mlir::FunctionOpInterface entry);

} // namespace multiramp

#endif // MULTIRAMP_LIB_FRONTEND_ENTRY_H
