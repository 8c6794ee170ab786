// Pieces of values whose lanes are computed one by one: constants, ramps and
// elementwise ops.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_ELEMENTWISE_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_ELEMENTWISE_H

#include "passes/FlattenRamps/Analyze/OpKinds.h"
#include "passes/FlattenRamps/Lanes.h"

namespace multiramp::flatten {

class FlattenContext;

/// Emits `lanes` of an op for which `isGenerator` holds.
LaneRefs locateGenerated(FlattenContext &context, mlir::Operation *op,
                         llvm::ArrayRef<LaneId> lanes);

/// The lanes with which the widest operand or result fills a register.
int naturalWidth(const Machine &machine, mlir::Operation *op);

/// A copy of `op` that works on `lanes`, which may repeat.
mlir::Operation *cloneForLanes(FlattenContext &context, mlir::Operation *op,
                               llvm::ArrayRef<LaneId> lanes);

/// Emits `op` for `lanes`, and records the pieces of its results.
void computeElementwise(FlattenContext &context, mlir::Operation *op,
                        llvm::ArrayRef<LaneId> lanes);

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_ELEMENTWISE_H
