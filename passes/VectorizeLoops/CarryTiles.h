#ifndef MULTIRAMP_PASSES_VECTORIZELOOPS_CARRYTILES_H
#define MULTIRAMP_PASSES_VECTORIZELOOPS_CARRYTILES_H

#include "mlir/IR/PatternMatch.h"

namespace multiramp::vectorize {

/// A serial loop round whole vector loops updates the same tile of memory each
/// time. That shows only in the vector code, where the inner loops are gone.
/// These rules keep such a tile in registers across the loop.
void populateCarryRules(mlir::RewritePatternSet &rules);

} // namespace multiramp::vectorize

#endif // MULTIRAMP_PASSES_VECTORIZELOOPS_CARRYTILES_H
