// Rerolls a statement on very large vectors into a loop over slices of them.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_PREPARE_ROLLING_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_PREPARE_ROLLING_H

#include "passes/FlattenRamps/Lanes.h"

namespace multiramp::flatten {

/// A statement is a write, with the ops that exist only to feed it. Past a few
/// dozen registers, unrolling it gains no speed and only grows the code.
void rollLargeStatements(mlir::Operation *root, const Machine &machine);

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_PREPARE_ROLLING_H
