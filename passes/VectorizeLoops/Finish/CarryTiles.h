#ifndef MULTIRAMP_PASSES_VECTORIZELOOPS_FINISH_CARRYTILES_H
#define MULTIRAMP_PASSES_VECTORIZELOOPS_FINISH_CARRYTILES_H

#include "mlir/IR/PatternMatch.h"

namespace multiramp::vectorize {

/// A serial loop around vector loops that are a single tile updates the same
/// memory in each iteration. That shows only in the vector code, where the
/// inner loops are gone. These rules keep such a tile in registers across the
/// loop.
void populateCarryRules(mlir::RewritePatternSet &rules);

} // namespace multiramp::vectorize

#endif // MULTIRAMP_PASSES_VECTORIZELOOPS_FINISH_CARRYTILES_H
