// Along which dimension each value is cheapest to hold in registers.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_ANALYZE_DIRECTIONS_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_ANALYZE_DIRECTIONS_H

#include "passes/FlattenRamps/Analyze/Addresses.h"

namespace multiramp::flatten {

/// Estimates, for each dimension of each value, how many bits have to be
/// transposed to get the value in pieces that run along that dimension. A load
/// is free along its dense dimension, and a broadcast along the new ones.
class Directions {
public:
  Directions(const ShapeOps &shapes, const Addresses &addresses)
      : shapes(shapes), addresses(addresses) {}

  /// Operands come before their users, and a body before its loop.
  void analyze(mlir::Operation *op);

  /// The cheapest dimension. Ties go to the innermost.
  int denseDim(mlir::Value value) const;

  /// The cost of pieces in which `second` follows `first`.
  int64_t costOfStep(mlir::Value value, LaneId first, LaneId second) const;

  /// Whether to compute the elementwise `value` along its dense dimension and
  /// transpose it to `lanes`, rather than transpose each of its operands.
  bool isBetterTransposed(mlir::Value value,
                          llvm::ArrayRef<LaneId> lanes) const;

private:
  using Costs = llvm::SmallVector<int64_t, 4>;

  Costs costsOf(mlir::Value value) const;
  Costs sumOver(mlir::Value result, mlir::ValueRange values) const;
  Costs ofLoad(LoadOp load) const;
  Costs ofShapeOp(mlir::Value result) const;
  Costs ofReduce(ReduceOp reduce) const;
  void holdAlongCheapest(mlir::Value value, const Costs &wishes);

  const ShapeOps &shapes;
  const Addresses &addresses;
  llvm::DenseMap<mlir::Value, Costs> costs;
};

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_ANALYZE_DIRECTIONS_H
