#ifndef MULTIRAMP_LIB_FRONTEND_VALIDATE_H
#define MULTIRAMP_LIB_FRONTEND_VALIDATE_H

#include "mlir/IR/BuiltinOps.h"

namespace multiramp {

/// Refuses the first op, type or layout that no target supports, by name and at
/// its location.
mlir::LogicalResult validateModule(mlir::ModuleOp module);

} // namespace multiramp

#endif // MULTIRAMP_LIB_FRONTEND_VALIDATE_H
