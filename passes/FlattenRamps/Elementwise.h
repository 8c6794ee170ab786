// Pieces of values whose lanes are computed one by one: constants, ramps and
// elementwise ops.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_ELEMENTWISE_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_ELEMENTWISE_H

#include "passes/FlattenRamps/Lanes.h"

namespace multiramp::flatten {

class Context;

/// Whether `op` makes a vector from no other: a constant, a ramp or a step.
bool isGenerator(mlir::Operation *op);
LaneRefs locateGenerated(Context &context, mlir::Operation *op,
                         llvm::ArrayRef<Lane> lanes);

bool isElementwise(mlir::Operation *op);

/// The lanes with which the widest operand or result fills a register.
int naturalWidth(const Machine &machine, mlir::Operation *op);

/// A copy of `op` that works on `lanes`, which may repeat.
mlir::Operation *cloneForLanes(Context &context, mlir::Operation *op,
                               llvm::ArrayRef<Lane> lanes);

/// Emits `op` for `lanes`, and records the pieces of its results.
void computeElementwise(Context &context, mlir::Operation *op,
                        llvm::ArrayRef<Lane> lanes);

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_ELEMENTWISE_H
