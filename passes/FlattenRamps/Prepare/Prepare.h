// Rewrites of the n-D input that leave fewer cases for the flattening itself.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_PREPARE_PREPARE_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_PREPARE_PREPARE_H

#include "multiramp/IR/Ops.h"
#include "passes/FlattenRamps/Lanes.h"

namespace multiramp::flatten {

/// Afterwards every `mr` access is to a memref whose elements lie in
/// memory as they do in a vector, every `mr.dot` has a form that `machine` has,
/// and every position in an n-D vector is a constant.
void prepare(mlir::Operation *root, const Machine &machine);

// The steps of `prepare` that are in other files.

/// `byteViews` has the views of `i1` arrays that were made so far.
void suitElementsToVectors(AccessOpInterface access,
                           llvm::DenseMap<mlir::Value, mlir::Value> &byteViews);
void expandScan(ScanOp scan, const Machine &machine);
/// For a machine that has no shuffles by run-time indices.
void expandLookup(LookupOp lookup);
void delayLoadsPastChecks(mlir::Operation *root);

void generalizeVectorOp(mlir::Operation *op, const Machine &machine);

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_PREPARE_PREPARE_H
