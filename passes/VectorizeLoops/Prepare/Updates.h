// Rewrites of updates in memory. They may hold only under the nest's run-time
// test, so normalization cannot make them.

#ifndef MULTIRAMP_PASSES_VECTORIZELOOPS_PREPARE_UPDATES_H
#define MULTIRAMP_PASSES_VECTORIZELOOPS_PREPARE_UPDATES_H

#include "lib/Analysis/RuntimeTest.h"
#include "lib/IR/Combiners.h"

namespace multiramp::vectorize {

/// A store, or an atomic, that only combines a value into its element.
struct Accumulation {
  CombiningKind kind;
  mlir::arith::FastMathFlags flags;

  /// The ops that the store stands for as well. An atomic has neither.
  mlir::Operation *load = nullptr, *combiner = nullptr;

  bool isAtomic() const { return !load; }
};

struct IsolatedUpdates {
  llvm::DenseMap<mlir::Operation *, Accumulation> accumulations;
  /// The stores that would be accumulations if they had `reassoc`.
  llvm::DenseSet<mlir::Operation *> orderedSums;
};

/// Keeps each element that a loop updates without moving in a carried value. If
/// `test` is not null, it is given any overlap that this has to assume away.
void promoteUpdates(mlir::Operation *scope, RuntimeTest *test);

/// Finds the accumulations, and isolates their reductions.
IsolatedUpdates isolateUpdates(mlir::Operation *scope, RuntimeTest *test);

} // namespace multiramp::vectorize

#endif // MULTIRAMP_PASSES_VECTORIZELOOPS_PREPARE_UPDATES_H
