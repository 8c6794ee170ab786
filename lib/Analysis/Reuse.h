// Launches whose points gain from passing values through a group's local
// memory: contractions and transpositions.

#ifndef MULTIRAMP_LIB_ANALYSIS_REUSE_H
#define MULTIRAMP_LIB_ANALYSIS_REUSE_H

#include "lib/Analysis/Band.h"

namespace multiramp {

/// A value that is computed for one side of a tile and used all across it.
struct StagedOperand {
  mlir::Value value;
  /// It varies along the columns, and not along the rows.
  bool isOfColumns;
  /// Its loads are dense along that side, and not along the depth.
  bool isDenseAlongSide;
};

/// `sum += extend(lhs) * extend(rhs)`, in any order and with any rounding.
struct WideningProduct {
  mlir::Type factor, sum;
  bool lhsUnsigned, rhsUnsigned;
};

/// A launch with an inner nest whose every operand lacks some of the launch's
/// dimensions: a matrix product, a convolution, a table of distances.
///
///   for batch, rows, columns
///     ops that only read
///     for depth
///       carried = core(carried, lhs(rows, depth), rhs(columns, depth))
///     any ops
struct Contraction {
  /// Each is outermost first. The launch's innermost loop is the last column.
  Band batch, rows, columns, depth;
  llvm::SmallVector<StagedOperand, 2> operands;
  /// Element-wise ops that are safe to speculate, in order.
  llvm::SmallVector<mlir::Operation *> core;
  /// The inputs of the core that are the same at every depth.
  llvm::SmallVector<mlir::Value> invariants;
  /// The values in the launch that vary along the rows or the columns.
  llvm::DenseSet<mlir::Value> varying;

  /// `launch` has the loops of a launch, and `nest` begins at its first.
  static std::optional<Contraction> match(Nest &nest, const Band &launch);

  /// The operand of the rows is then the first.
  std::optional<WideningProduct> asWideningProduct() const;
};

/// The loads of `launch` that are dense along its loop `rows` but not along its
/// innermost loop, and that can run ahead of the rest of the body.
llvm::SmallVector<mlir::Value>
findTransposedLoads(Nest &nest, const Band &launch, mlir::scf::ForOp rows);

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_REUSE_H
