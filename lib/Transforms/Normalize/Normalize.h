// The steps that give a nest its normal form. None changes the order of
// anything that the scalar program does. `scope` is from `wrapInScope`.

#ifndef MULTIRAMP_LIB_TRANSFORMS_NORMALIZE_NORMALIZE_H
#define MULTIRAMP_LIB_TRANSFORMS_NORMALIZE_NORMALIZE_H

#include "mlir/IR/Operation.h"

namespace multiramp {

/// Puts a counted search before each `while` loop that searches a range, and
/// gives it the request. Any other `while` loop loses its request, with a
/// remark.
void normalizeSearches(mlir::Operation *root, bool onlyRequested);

/// All the steps below, on the loop `root`, which they may replace.
mlir::LogicalResult normalizeNest(mlir::Operation *root);

/// Brings each counted loop to the form of lib/IR/Loops.h, and makes each
/// switch a chain of `scf.if`. Fails if a nest has too many lanes.
mlir::LogicalResult normalizeControlFlow(mlir::Operation *scope);

/// Drops the loads that a branch repeats, merges the stores that both sides end
/// with, and turns choices of carried values into selects. `normalizeBody`
/// starts with this.
void normalizeBranches(mlir::Operation *scope);

/// Hoists invariants, folds the views that the loops make into their accesses,
/// and turns a compare and select into a minimum or maximum.
void normalizeBody(mlir::Operation *scope);

/// Carries a stored value to the next iteration's load of it, computes
/// inductions from the counter, and drops the carried values that nothing
/// needs. True if that changed anything.
bool normalizeCarriedValues(mlir::Operation *scope);

/// The accesses that a carried value stands for.
struct ForwardedStore {
  mlir::Location load, store;
};
/// For the carried value that starts as `start`.
std::optional<ForwardedStore> forwardedStoreOf(mlir::Value start);

} // namespace multiramp

#endif // MULTIRAMP_LIB_TRANSFORMS_NORMALIZE_NORMALIZE_H
