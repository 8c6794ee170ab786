// Rewrites of the n-D input that leave fewer cases for the flattening itself.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_PREPARE_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_PREPARE_H

#include "passes/FlattenRamps/Lanes.h"
#include "multiramp/IR/Ops.h"

namespace multiramp::flatten {

/// Afterwards every `mr` access is to a memref whose elements lie in
/// memory as they do in a vector, every `mr.dot` is one that `machine` keeps,
/// and every position in an n-D vector is a constant.
void prepare(mlir::Operation *root, const Machine &machine);

// Its steps that have files of their own.

/// `byteViews` has the views of `i1` arrays that were made so far.
void suitElementsToVectors(AccessOpInterface access,
                           llvm::DenseMap<mlir::Value, mlir::Value> &byteViews);
void generalizeVectorOp(mlir::Operation *op, const Machine &machine);

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_PREPARE_H
