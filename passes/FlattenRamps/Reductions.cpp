#include "passes/FlattenRamps/Reductions.h"

#include "passes/FlattenRamps/Context.h"
#include "passes/FlattenRamps/Reducer.h"

using namespace mlir;

namespace multiramp::flatten {

/// The pieces to make together with `piece`. Sums of products share operands,
/// so all advance at once if they could be a register tile.
static ArrayRef<Lanes> batchAround(ArrayRef<Lanes> pieces, size_t piece) {
  constexpr size_t largestTile = 32, batchSize = 8;
  if (pieces.size() <= largestTile)
    return pieces;
  return pieces.drop_front(piece - piece % batchSize).take_front(batchSize);
}

/// The lanes of the input along the reduced dimensions, or along the others.
static Lanes lanesOver(ReduceOp op, bool reduced) {
  ArrayRef<int64_t> shape = op.getValue().getType().getShape();
  SmallVector<int64_t> sizes(shape);
  for (auto [dim, size] : llvm::enumerate(sizes))
    if (llvm::is_contained(op.getDims(), static_cast<int64_t>(dim)) != reduced)
      size = 1;
  return enumerateLanes(sizes, laneSteps(shape));
}

static void computeReduce(Context &context, ReduceOp op, size_t piece) {
  Reducer reducer{context, op.getKind(), op.getFastmath(), op.getValue()};
  ArrayRef<Lanes> pieces = context.layoutOf(op).pieces;
  pieces = reducer.sumsProducts() ? batchAround(pieces, piece)
                                  : pieces.slice(piece, 1);
  Lanes starts = lanesOver(op, /*reduced=*/false);
  Lanes distances = lanesOver(op, /*reduced=*/true);
  SmallVector<Sum> sums;
  for (const Lanes &lanes : pieces) {
    Sum &sum = sums.emplace_back();
    if (!isIdentity(op.getKind(), op.getAcc()))
      sum.total = context.get(op.getAcc(), lanes);
    for (Lane lane : lanes)
      sum.terms.push_back(llvm::map_to_vector<16>(
          distances, [&](Lane distance) { return starts[lane] + distance; }));
  }
  reducer.addUp(sums);
  for (auto [lanes, sum] : llvm::zip_equal(pieces, sums))
    context.record(op, lanes, sum.total);
}

static DotForm formOf(DotOp dot) {
  return {static_cast<int>(dot.getLhs().getType().getElementTypeBitWidth()),
          dot.getLhsUnsigned(), dot.getRhsUnsigned()};
}

/// For each lane of `sums`, `count` of its products from number `first` on.
static Lanes factorLanes(DotOp dot, ArrayRef<Lane> sums, int first, int count) {
  Lane step = laneSteps(dot.getType().getShape())[dot.getDim()];
  Lanes lanes;
  for (Lane sum : sums)
    for (int product = first; product < first + count; ++product)
      lanes.push_back((sum / step * dot.getGroupSize() + product) * step +
                      sum % step);
  return lanes;
}

static void computeDot(Context &context, DotOp dot, size_t piece) {
  ArrayRef<Lanes> pieces = batchAround(context.layoutOf(dot).pieces, piece);
  // `mr.dot` has no scalar form, so a single sum is made twice over.
  SmallVector<Lanes> sums(pieces);
  SmallVector<Value> totals;
  for (Lanes &lanes : sums) {
    lanes.resize(std::max<size_t>(lanes.size(), 2), lanes.front());
    totals.push_back(context.get(dot.getAcc(), lanes));
  }
  int count = formOf(dot).groupSize();
  for (int first = 0; first < dot.getGroupSize(); first += count) {
    for (auto [lanes, total] : llvm::zip_equal(sums, totals)) {
      Lanes factors = factorLanes(dot, lanes, first, count);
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

void computeReduction(Context &context, Operation *op, size_t piece) {
  if (auto reduce = dyn_cast<ReduceOp>(op))
    return computeReduce(context, reduce, piece);
  computeDot(context, cast<DotOp>(op), piece);
}

static Value extended(OpBuilder &builder, Value narrow, bool isUnsigned,
                      Type element) {
  Type type = cast<VectorType>(narrow.getType()).clone(element);
  if (isUnsigned)
    return arith::ExtUIOp::create(builder, narrow.getLoc(), type, narrow);
  return arith::ExtSIOp::create(builder, narrow.getLoc(), type, narrow);
}

static Value expanded(OpBuilder &builder, DotOp dot) {
  Type element = dot.getType().getElementType();
  Value lhs = extended(builder, dot.getLhs(), dot.getLhsUnsigned(), element);
  Value rhs = extended(builder, dot.getRhs(), dot.getRhsUnsigned(), element);
  SmallVector<int64_t> shape(dot.getType().getShape());
  int64_t groupDim = dot.getDim() + 1;
  shape.insert(shape.begin() + groupDim, dot.getGroupSize());
  Value products = vector::ShapeCastOp::create(
      builder, dot.getLoc(), VectorType::get(shape, element),
      arith::MulIOp::create(builder, dot.getLoc(), lhs, rhs));
  return ReduceOp::create(builder, dot.getLoc(), CombiningKind::ADD, products,
                          dot.getAcc(), ArrayRef(groupDim),
                          arith::FastMathFlags::none);
}

void fitDotToTarget(DotOp dot, const Machine &machine) {
  auto keeps = [&](DotForm form) {
    return dot.getType().getElementType().isInteger(32) &&
           llvm::is_contained(machine.dots, form) &&
           dot.getGroupSize() % form.groupSize() == 0;
  };
  DotForm form = formOf(dot);
  if (keeps(form))
    return;
  OpBuilder builder(dot);
  Value lhs = dot.getLhs(), rhs = dot.getRhs(), replacement;
  auto rebuild = [&](Value a, Value b, DotForm kept) {
    return DotOp::create(builder, dot.getLoc(), dot.getType(), a, b,
                         dot.getAcc(), dot.getDim(), kept.lhsUnsigned,
                         kept.rhsUnsigned);
  };
  DotForm swapped{form.bits, form.rhsUnsigned, form.lhsUnsigned};
  DotForm words{16, false, false};
  if (keeps(swapped)) {
    replacement = rebuild(rhs, lhs, swapped);
  } else if (form.bits < words.bits && keeps(words)) {
    lhs = extended(builder, lhs, form.lhsUnsigned, builder.getI16Type());
    rhs = extended(builder, rhs, form.rhsUnsigned, builder.getI16Type());
    replacement = rebuild(lhs, rhs, words);
  } else {
    replacement = expanded(builder, dot);
  }
  dot.replaceAllUsesWith(replacement);
  dot.erase();
}

} // namespace multiramp::flatten
