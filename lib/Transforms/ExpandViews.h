#ifndef MULTIRAMP_LIB_TRANSFORMS_EXPANDVIEWS_H
#define MULTIRAMP_LIB_TRANSFORMS_EXPANDVIEWS_H

#include "mlir/IR/Operation.h"

namespace multiramp {

/// Turns each `subview`, `expand_shape`, `collapse_shape` and `transpose` under
/// `root` into a `reinterpret_cast` of its buffer, with the offset, sizes and
/// strides computed by `arith` ops. No back end then has to derive those.
void expandViews(mlir::Operation *root);

} // namespace multiramp

#endif // MULTIRAMP_LIB_TRANSFORMS_EXPANDVIEWS_H
