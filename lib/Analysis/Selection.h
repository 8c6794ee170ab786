#ifndef MULTIRAMP_LIB_ANALYSIS_SELECTION_H
#define MULTIRAMP_LIB_ANALYSIS_SELECTION_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include <variant>

namespace multiramp {

/// The best key so far, and what came with it, as in an arg-max.
struct Selection {
  /// The positions of the carried values, with the key first.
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

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_SELECTION_H
