// Pieces of `mr.reduce` and `mr.dot`.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_REDUCTIONS_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_REDUCTIONS_H

#include "passes/FlattenRamps/Lanes.h"
#include "multiramp/IR/Ops.h"

namespace multiramp::flatten {

class Context;

/// Emits and records piece number `piece` of the result of `op`, and those
/// others that are best made with it.
void computeReduction(Context &context, mlir::Operation *op, size_t piece);

/// Rewrites `dot` so that it has one of the forms that `machine` keeps, or into
/// extensions, a product and an `mr.reduce` if none fits.
void fitDotToTarget(DotOp dot, const Machine &machine);

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_REDUCTIONS_H
