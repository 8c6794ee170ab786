// Combines lanes of one value, for `mr.reduce` and `mr.accumulate`.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_REDUCER_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_REDUCER_H

#include "lib/IR/Combiners.h"
#include "passes/FlattenRamps/Lanes.h"

namespace multiramp::flatten {

class FlattenContext;

/// One piece of a result.
struct Sum {
  /// The start value, which may be null, and then the result.
  mlir::Value total;
  /// For each position, the lanes to combine into it, in increasing order.
  llvm::SmallVector<LaneList> terms;
};

struct Reducer {
  FlattenContext &context;
  CombiningKind kind;
  mlir::arith::FastMathFlags flags;
  mlir::Value value;
  /// The lanes that count, or null for all.
  mlir::Value mask = {};
  /// If not empty, lanes with the same entry are best taken as one vector.
  llvm::ArrayRef<LaneId> layerKeys = {};

  bool isReorderable() const;

  /// Whether the terms are products, which fuse with a chain of additions.
  bool sumsProducts() const;

  /// Cuts the terms into vectors with at most one term for each position.
  /// Combining them one after another keeps each position's order.
  llvm::SmallVector<LaneList> layersOf(const Sum &sum) const;

  /// Updates each total. The chains are interleaved, a layer at a time, so that
  /// the operands which they share have short live ranges.
  void addUp(llvm::MutableArrayRef<Sum> sums) const;

  /// `lhs kind rhs`, or `rhs` if `lhs` is null.
  mlir::Value combine(mlir::Value lhs, mlir::Value rhs) const;
};

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_REDUCER_H
