// Perfect nests of loops, and which of their loops are independent.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_NEST_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_NEST_H

#include "passes/PlanLaunches/Accumulations.h"

namespace multiramp::plan {

/// The loop in `body`, if all else there is pure and comes before it, `body`
/// yields just its results, and its bounds are the same throughout `outermost`.
mlir::Operation *findOnlyLoop(mlir::Block &body, mlir::Operation *outermost);

/// Moves the ops before `loop` to the start of its body.
void sinkInto(mlir::Operation *loop);

/// Outermost first. Each loop holds nothing but the next, and hands its carried
/// values straight to it.
using Nest = llvm::SmallVector<mlir::scf::ForOp>;

Nest findNest(mlir::scf::ForOp outermost);

struct Independence {
  /// For each loop of a nest, whether it takes part in no dependence through
  /// memory. Any order of the nest is legal that keeps that of the others.
  llvm::SmallVector<bool> loops;
  /// The i1, computed before the nest, on which this rests; or null.
  mlir::Value condition;

  size_t count() const { return llvm::count(loops, true); }
};

/// The accesses of `commuting` accumulations are taken not to depend on each
/// other. Without `mayTest` there is no condition.
Independence findIndependence(const Nest &nest, bool mayTest,
                              llvm::ArrayRef<Accumulation> commuting = {});

/// Makes the independent loops the outer ones.
void moveOutwards(const Nest &nest, const Independence &independence);

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_NEST_H
