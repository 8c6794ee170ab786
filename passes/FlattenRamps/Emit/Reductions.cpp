#include "passes/FlattenRamps/Emit/Reductions.h"

#include "passes/FlattenRamps/Emit/FlattenContext.h"
#include "passes/FlattenRamps/Emit/Reducer.h"
#include "passes/FlattenRamps/Prepare/Dots.h"

using namespace mlir;

namespace multiramp::flatten {

/// The pieces to make together with `piece`. Sums of products share operands,
/// so they are emitted together if they are few enough to be a register tile.
static ArrayRef<LaneList> batchAround(ArrayRef<LaneList> pieces, size_t piece) {
  constexpr size_t largestTile = 32, batchSize = 8;
  if (pieces.size() <= largestTile)
    return pieces;
  return pieces.drop_front(piece - piece % batchSize).take_front(batchSize);
}

/// The lanes of the input along the reduced dimensions, or along the others.
static LaneList lanesOver(ReduceOp op, bool reduced) {
  ArrayRef<int64_t> shape = op.getValue().getType().getShape();
  SmallVector<std::optional<int64_t>> fixed(shape.size());
  for (auto [dim, coordinate] : llvm::enumerate(fixed))
    if (llvm::is_contained(op.getDims(), static_cast<int64_t>(dim)) != reduced)
      coordinate = 0;
  return shuffleToSlice(shape, fixed);
}

static void computeReduce(FlattenContext &context, ReduceOp op, size_t piece) {
  Reducer reducer{context, op.getKind(), op.getFastmath(), op.getValue()};
  ArrayRef<LaneList> pieces = context.layoutOf(op).pieces;
  pieces = reducer.sumsProducts() ? batchAround(pieces, piece)
                                  : pieces.slice(piece, 1);
  LaneList starts = lanesOver(op, /*reduced=*/false);
  LaneList distances = lanesOver(op, /*reduced=*/true);
  SmallVector<Sum> sums;
  for (const LaneList &lanes : pieces) {
    Sum &sum = sums.emplace_back();
    if (!isIdentity(op.getKind(), op.getAcc()))
      sum.total = context.get(op.getAcc(), lanes);
    for (LaneId lane : lanes)
      sum.terms.push_back(llvm::map_to_vector<16>(
          distances, [&](LaneId distance) { return starts[lane] + distance; }));
  }
  reducer.addUp(sums);
  for (auto [lanes, sum] : llvm::zip_equal(pieces, sums))
    context.record(op, lanes, sum.total);
}

/// For each lane of `sums`, `count` of its products from number `first` on.
static LaneList factorLanes(DotOp dot, ArrayRef<LaneId> sums, int first,
                            int count) {
  LaneId step = laneSteps(dot.getType().getShape())[dot.getDim()];
  LaneList lanes;
  for (LaneId sum : sums)
    for (int product = first; product < first + count; ++product)
      lanes.push_back((sum / step * dot.getGroupSize() + product) * step +
                      sum % step);
  return lanes;
}

static void computeDot(FlattenContext &context, DotOp dot, size_t piece) {
  ArrayRef<LaneList> pieces = batchAround(context.layoutOf(dot).pieces, piece);
  // `mr.dot` has no scalar form, so a single sum is computed in two lanes.
  SmallVector<LaneList> sums(pieces);
  SmallVector<Value> totals;
  for (LaneList &lanes : sums) {
    lanes.resize(std::max<size_t>(lanes.size(), 2), lanes.front());
    totals.push_back(context.get(dot.getAcc(), lanes));
  }
  int count = formOf(dot).groupSize();
  for (int first = 0; first < dot.getGroupSize(); first += count) {
    for (auto [lanes, total] : llvm::zip_equal(sums, totals)) {
      LaneList factors = factorLanes(dot, lanes, first, count);
      Value lhs = context.get(dot.getLhs(), factors);
      Value rhs = context.get(dot.getRhs(), factors);
      total = context.emit.create<DotOp>(total.getType(), lhs, rhs, total, 0,
                                         dot.getLhsUnsigned(),
                                         dot.getRhsUnsigned());
    }
  }
  for (auto [lanes, total] : llvm::zip_equal(pieces, totals))
    context.record(dot, lanes, total);
}

void computeReduction(FlattenContext &context, Operation *op, size_t piece) {
  if (auto reduce = dyn_cast<ReduceOp>(op))
    return computeReduce(context, reduce, piece);
  computeDot(context, cast<DotOp>(op), piece);
}

} // namespace multiramp::flatten
