#ifndef MULTIRAMP_LIB_FRONTEND_CONSTANTS_H
#define MULTIRAMP_LIB_FRONTEND_CONSTANTS_H

#include "multiramp/Signature.h"
#include "multiramp/Source.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace multiramp {

/// Replaces each parameter that `constants` names by its value, and takes it
/// out of `entry` and of `signature`, which describes `entry`.
mlir::LogicalResult fixArguments(mlir::FunctionOpInterface entry,
                                 Signature &signature,
                                 llvm::ArrayRef<FixedArgument> constants);

} // namespace multiramp

#endif // MULTIRAMP_LIB_FRONTEND_CONSTANTS_H
