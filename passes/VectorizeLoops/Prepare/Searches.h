#ifndef MULTIRAMP_PASSES_VECTORIZELOOPS_PREPARE_SEARCHES_H
#define MULTIRAMP_PASSES_VECTORIZELOOPS_PREPARE_SEARCHES_H

#include "lib/Machine/Machine.h"

#include "mlir/IR/Operation.h"

namespace multiramp::vectorize {

/// Gives each search under `root` its early exit. One that is to have lanes
/// gets loops of one tile, which take over its request and its lanes.
void expandSearches(mlir::Operation *root, const Machine &machine);

} // namespace multiramp::vectorize

#endif // MULTIRAMP_PASSES_VECTORIZELOOPS_PREPARE_SEARCHES_H
