// Pieces of `mr.reduce` and `mr.dot`.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_REDUCTIONS_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_REDUCTIONS_H

#include "multiramp/IR/Ops.h"
#include "passes/FlattenRamps/Lanes.h"

namespace multiramp::flatten {

class FlattenContext;

/// Emits and records piece number `piece` of the result of `op`, and those
/// others that are best made with it.
void computeReduction(FlattenContext &context, mlir::Operation *op,
                      size_t piece);

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_REDUCTIONS_H
