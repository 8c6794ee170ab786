// What a front end leaves in a program for the sake of other compilers.

#ifndef MULTIRAMP_LIB_FRONTEND_FOREIGN_H
#define MULTIRAMP_LIB_FRONTEND_FOREIGN_H

#include "mlir/IR/BuiltinOps.h"

namespace multiramp {

/// Removes the attributes of dialects that mean nothing here, such as linkage
/// and data layouts. `module` need not verify.
void dropForeignAttributes(mlir::ModuleOp module);

/// Says that the op called `name` is not supported, and which stock pass lowers
/// it, if one does.
mlir::InFlightDiagnostic refuseOp(mlir::Location loc, llvm::StringRef name);

inline mlir::InFlightDiagnostic refuseOp(mlir::Operation *op) {
  return refuseOp(op->getLoc(), op->getName().getStringRef());
}

} // namespace multiramp

#endif // MULTIRAMP_LIB_FRONTEND_FOREIGN_H
