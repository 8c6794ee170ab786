// The steps that give a nest its normal form. None changes the order of
// anything that the scalar program does.

#ifndef MULTIRAMP_PASSES_VECTORIZELOOPS_NORMALIZE_H
#define MULTIRAMP_PASSES_VECTORIZELOOPS_NORMALIZE_H

#include "passes/VectorizeLoops/Nest.h"

namespace multiramp::vectorize {

/// Makes every counted loop an `scf.for` from 0 in steps of 1 and every switch
/// an `scf.if`, and moves the requests into `nest`.
mlir::LogicalResult normalizeLoops(Nest &nest);

/// Hoists invariants, folds views that the loops make into their accesses, and
/// turns a compare and select into a minimum or maximum.
void normalizeBody(mlir::Operation *scope);

/// Carries stores to the loads of the next iteration, and then replaces carried
/// values by functions of the counter. True if that changed anything.
bool normalizeCarried(mlir::Operation *scope);

/// The accesses that a carried value stands for.
struct ForwardedStore {
  mlir::Location load, store;
};
/// Of the carried value that starts as `start`.
std::optional<ForwardedStore> forwardedStoreOf(mlir::Value start);

} // namespace multiramp::vectorize

#endif // MULTIRAMP_PASSES_VECTORIZELOOPS_NORMALIZE_H
