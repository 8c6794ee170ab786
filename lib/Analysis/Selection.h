#ifndef MULTIRAMP_LIB_ANALYSIS_SELECTION_H
#define MULTIRAMP_LIB_ANALYSIS_SELECTION_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include <variant>

namespace multiramp {

/// The best key so far, and what came with it, as in an arg-max. Without a key,
/// it is what the last iteration that passed a test has left.
struct Selection {
  /// The positions of the carried values, with the key first.
  llvm::SmallVector<unsigned, 2> positions;
  /// An iteration replaces them all where `test` is `replacesIf`.
  mlir::Value test;
  bool replacesIf = true;
  /// Holds if its left operand is strictly better; empty without a key.
  std::variant<std::monostate, mlir::arith::CmpIPredicate,
               mlir::arith::CmpFPredicate>
      isBetter = {};
  /// Of equal keys, the last wins and not the first.
  bool prefersLater = false;

  static std::optional<Selection> match(mlir::scf::ForOp loop, unsigned key);
  /// One without a key.
  static std::optional<Selection> matchLast(mlir::scf::ForOp loop,
                                            unsigned position);
};

/// A float that each better candidate replaces, where the comparison also
/// decides other things. Those need the best so far in each iteration, so this
/// is a scan. An integer's is one by a plain minimum or maximum.
struct RunningBest {
  mlir::arith::CmpFOp compare;
  mlir::Value candidate;
  bool prefersGreater;

  static std::optional<RunningBest> match(mlir::scf::ForOp loop,
                                          mlir::BlockArgument best);
};

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_SELECTION_H
