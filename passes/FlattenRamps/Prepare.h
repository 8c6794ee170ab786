// Rewrites of the n-D input that leave fewer cases for the flattening itself.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_PREPARE_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_PREPARE_H

#include "passes/FlattenRamps/Target.h"

namespace multiramp::flatten {

/// Afterwards every `mr` access is to a memref whose elements lie in
/// memory as they do in a vector, every `mr.dot` is one that `target` keeps,
/// and every position in an n-D vector is a constant.
void prepare(mlir::Operation *root, const Target &target);

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_PREPARE_H
