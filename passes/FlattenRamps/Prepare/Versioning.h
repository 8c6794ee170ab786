// Versions code on run-time strides: each test chooses between a specialized
// copy and a general one.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_PREPARE_VERSIONING_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_PREPARE_VERSIONING_H

#include "lib/Analysis/AccumulationPlan.h"
#include "lib/Analysis/IndexAnalysis.h"
#include "multiramp/IR/Ops.h"

namespace multiramp::flatten {

/// The accesses that run only after a test has passed.
struct PassedTests {
  /// The stride of `findUnitStrideCandidate` is 1. Its variables stand for
  /// these values.
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<mlir::Value>> unitStride;
  /// The plan's `aliasTest` holds.
  llvm::DenseSet<mlir::Operation *> aliasFree;
};

/// Puts a test for a stride of 1 around the outermost loop that does not change
/// that stride, one for all its accesses, and a test for overlap around each
/// write whose plan has one.
PassedTests versionRunTimeStrides(mlir::Operation *root);

/// `access` as ramps, with a stride that has been tested replaced by 1. Fails
/// if a subscript is no ramp.
mlir::FailureOr<RampAccess> describeAccess(IndexAnalysis &analysis,
                                           AccessOpInterface access,
                                           const PassedTests &passed);

/// Whether each element must get the lanes of this write in order.
bool keepsOrder(AccessOpInterface write);

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_PREPARE_VERSIONING_H
