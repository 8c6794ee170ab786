#ifndef MULTIRAMP_PASSES_SIMPLIFY_PROMOTESCALARS_H
#define MULTIRAMP_PASSES_SIMPLIFY_PROMOTESCALARS_H

#include "mlir/IR/Operation.h"

namespace multiramp {

/// Keeps each local buffer of one element under `root` in SSA values, where
/// loops and branches can pass it on. True if there was one.
bool promoteScalars(mlir::Operation *root);

} // namespace multiramp

#endif // MULTIRAMP_PASSES_SIMPLIFY_PROMOTESCALARS_H
