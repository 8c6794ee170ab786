// The walk that replaces n-D ops by their pieces.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_PIECEREWRITER_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_PIECEREWRITER_H

#include "passes/FlattenRamps/Lanes.h"
#include "passes/FlattenRamps/Prepare/Versioning.h"

namespace multiramp::flatten {

/// Flattens all that is in `root`, which must have been prepared.
void rewriteIntoPieces(mlir::Operation *root, const Machine &machine,
                       const PassedTests &passed);

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_PIECEREWRITER_H
