// Carried values that are no plain reduction, but that each lane can carry by
// itself, to be merged after the loop.

#ifndef MULTIRAMP_PASSES_VECTORIZELOOPS_LANEWISE_H
#define MULTIRAMP_PASSES_VECTORIZELOOPS_LANEWISE_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include <variant>

namespace multiramp::vectorize {

/// The best key so far, and what came with it, as in an arg-max.
struct Selection {
  /// Of the carried values; the key's is the first.
  llvm::SmallVector<unsigned, 2> positions;
  /// An iteration replaces them all where `test` is `replacesIf`.
  mlir::Value test;
  bool replacesIf = true;
  /// Holds if its left operand is strictly better.
  std::variant<mlir::arith::CmpIPredicate, mlir::arith::CmpFPredicate> isBetter;
  /// Of equal keys, the last wins and not the first.
  bool prefersLater = false;

  static std::optional<Selection> match(mlir::scf::ForOp loop, unsigned key);
};

/// A value that a parallel loop reduces with a combiner of the user's own,
/// which is associative and commutative and has no known identity.
struct OwnReduction {
  unsigned position;
  mlir::Value contribution;
  /// The combiner's ops, in order.
  llvm::SmallVector<mlir::Operation *> ops;

  /// On success, the ops lose the promises that reordering breaks.
  static std::optional<OwnReduction> match(mlir::scf::ForOp loop,
                                           unsigned position);
};

/// A copy of `value` that marks it as the input of a combiner.
mlir::Value markContribution(mlir::OpBuilder &builder, mlir::Value value);
bool isContributionMark(mlir::Operation *op);

} // namespace multiramp::vectorize

#endif // MULTIRAMP_PASSES_VECTORIZELOOPS_LANEWISE_H
