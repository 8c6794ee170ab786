// The kinds of op that the pass treats alike.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_ANALYZE_OPKINDS_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_ANALYZE_OPKINDS_H

#include "mlir/IR/Operation.h"

namespace multiramp::flatten {

/// Whether `op` is an `mr.ramp` or a `vector.step`.
bool isRamp(mlir::Operation *op);

/// Whether `op` makes a vector from no other: a constant, a ramp or poison.
bool isGenerator(mlir::Operation *op);

/// Whether `op` is pure, and computes each lane from the same lane of its
/// operands.
bool isElementwise(mlir::Operation *op);

/// Whether `op` has no effect other than checks, which may be under conditions.
bool onlyChecks(mlir::Operation *op);

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_ANALYZE_OPKINDS_H
