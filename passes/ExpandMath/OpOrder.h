// A formula such as `a * b + c * d` creates its ops in an order that depends on
// the C++ compiler. Sorting each expansion makes the generated code the same.

#ifndef MULTIRAMP_PASSES_EXPANDMATH_OPORDER_H
#define MULTIRAMP_PASSES_EXPANDMATH_OPORDER_H

#include "mlir/IR/Operation.h"

namespace multiramp::expandmath {

/// Puts the ops between `previous` and `end` in the post-order of a depth-first
/// search from `results`, and erases those that it does not reach. They must be
/// free of side effects. A null `previous` stands for the start of the block.
void sortByDataFlow(mlir::Operation *previous, mlir::Operation *end,
                    mlir::ValueRange results);

} // namespace multiramp::expandmath

#endif // MULTIRAMP_PASSES_EXPANDMATH_OPORDER_H
