#ifndef MULTIRAMP_PASSES_VECTORIZELOOPS_FINISH_DELAYREDUCTIONS_H
#define MULTIRAMP_PASSES_VECTORIZELOOPS_FINISH_DELAYREDUCTIONS_H

#include "lib/Machine/Machine.h"

#include "mlir/IR/PatternMatch.h"

namespace multiramp::vectorize {

/// Tiles are emitted with their lanes reduced at once. These rules move each
/// `mr.reduce` out of the loops that only pass its result on: they carry
/// partial results instead, and the lanes are reduced once, after them.
void populateDelayRules(mlir::RewritePatternSet &rules, const Machine &machine);

} // namespace multiramp::vectorize

#endif // MULTIRAMP_PASSES_VECTORIZELOOPS_FINISH_DELAYREDUCTIONS_H
