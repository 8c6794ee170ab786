// Elements of memory that a nest loads, changes and stores back.

#ifndef MULTIRAMP_PASSES_VECTORIZELOOPS_UPDATES_H
#define MULTIRAMP_PASSES_VECTORIZELOOPS_UPDATES_H

#include "lib/Analysis/MemoryAccess.h"
#include "lib/Analysis/RuntimeTest.h"
#include "passes/VectorizeLoops/Reduction.h"

namespace multiramp::vectorize {

/// A store, or an atomic, that only combines a value into its element.
struct Accumulation {
  CombiningKind kind;
  mlir::arith::FastMathFlags flags;

  /// The ops that the store stands for as well. An atomic has neither.
  mlir::Operation *load = nullptr, *combiner = nullptr;

  bool isAtomic() const { return !load; }
};

struct Updates {
  llvm::DenseMap<mlir::Operation *, Accumulation> accumulations;
  /// The stores that would be accumulations if they had `reassoc`.
  llvm::DenseSet<mlir::Operation *> orderedSums;
};

/// Keeps each element that a loop updates without moving in a carried value,
/// loaded before the loop and stored after it. A loop that runs zero times
/// still touches no memory. If `test` is not null, it is given any overlap that
/// this has to assume away.
void promoteUpdates(mlir::Operation *scope, RuntimeTest *test);

/// Finds the accumulations, and isolates their reductions.
Updates recogniseUpdates(mlir::Operation *scope, RuntimeTest *test);

} // namespace multiramp::vectorize

#endif // MULTIRAMP_PASSES_VECTORIZELOOPS_UPDATES_H
