#ifndef MULTIRAMP_PASSES_IMPORT_ASSERTIONS_H
#define MULTIRAMP_PASSES_IMPORT_ASSERTIONS_H

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace multiramp {

/// Replaces each assertion that the arguments decide by a check at the start of
/// `function`.
void hoistAssertions(mlir::FunctionOpInterface function);

/// Replaces each assertion by a check in its place.
void lowerAssertions(mlir::Operation *root);

void dropAssertions(mlir::Operation *root);

} // namespace multiramp

#endif // MULTIRAMP_PASSES_IMPORT_ASSERTIONS_H
