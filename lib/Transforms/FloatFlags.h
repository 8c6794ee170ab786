#ifndef MULTIRAMP_LIB_TRANSFORMS_FLOATFLAGS_H
#define MULTIRAMP_LIB_TRANSFORMS_FLOATFLAGS_H

#include "multiramp/FloatMode.h"

#include "mlir/IR/Operation.h"

namespace multiramp {

/// Adds the fast-math flags of `mode` to the float arithmetic in `root`.
/// Conversions keep their flags, so that none of their roundings is lost.
void addFloatFlags(mlir::Operation *root, FloatMode mode);

} // namespace multiramp

#endif // MULTIRAMP_LIB_TRANSFORMS_FLOATFLAGS_H
