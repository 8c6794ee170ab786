#ifndef MULTIRAMP_PASSES_IMPORT_NUMBERS_H
#define MULTIRAMP_PASSES_IMPORT_NUMBERS_H

#include "mlir/IR/Operation.h"

namespace multiramp {

/// Rewrites the casts from float to integer, and the shifts, so that no operand
/// makes their result poison.
void defineCastsAndShifts(mlir::Operation *root);

} // namespace multiramp

#endif // MULTIRAMP_PASSES_IMPORT_NUMBERS_H
