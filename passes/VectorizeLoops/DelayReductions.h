#ifndef MULTIRAMP_PASSES_VECTORIZELOOPS_DELAYREDUCTIONS_H
#define MULTIRAMP_PASSES_VECTORIZELOOPS_DELAYREDUCTIONS_H

#include "passes/VectorizeLoops/Plan.h"

namespace multiramp::vectorize {

/// Tiles are emitted with their lanes reduced at once. This moves each
/// `mr.reduce` out of the loops that only pass its result on: they carry
/// partial results instead, and the lanes are reduced once, after them.
mlir::LogicalResult delayReductions(mlir::Operation *root,
                                    RegisterFile registers);

} // namespace multiramp::vectorize

#endif // MULTIRAMP_PASSES_VECTORIZELOOPS_DELAYREDUCTIONS_H
