#include "passes/Simplify/Rules.h"

#include "lib/Ramp/Shape.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace multiramp;

/// compose-transposes: two become one, or none.
static LogicalResult composeTransposes(vector::TransposeOp outer,
                                       PatternRewriter &rewriter) {
  auto inner = outer.getVector().getDefiningOp<vector::TransposeOp>();
  if (!inner)
    return failure();
  SmallVector<int64_t> order =
      applyPermutation(inner.getPermutation(), outer.getPermutation());
  rewriter.replaceOp(outer, rewriter.createOrFold<vector::TransposeOp>(
                                outer.getLoc(), inner.getVector(), order));
  return success();
}

/// Whether every lane is the same, so that a transpose folds away.
static bool isSplat(Value value) {
  SplatElementsAttr splat;
  auto broadcast = value.getDefiningOp<vector::BroadcastOp>();
  return matchPattern(value, m_Constant(&splat)) ||
         (broadcast && !isa<VectorType>(broadcast.getSourceType()));
}

/// `splat` with another shape.
static Value respread(OpBuilder &builder, Value splat,
                      ArrayRef<int64_t> shape) {
  auto type = VectorType::get(shape, getElementTypeOrSelf(splat));
  if (auto broadcast = splat.getDefiningOp<vector::BroadcastOp>())
    return vector::BroadcastOp::create(builder, splat.getLoc(), type,
                                       broadcast.getSource());
  return reshapeLanes(builder, splat, shape);
}

namespace {
/// sink-transpose: an element-wise op on equally transposed operands runs
/// before the transpose, which can then cancel with a later one.
struct SinkTranspose : RewritePattern {
  // A rule for a trait would have each rule set search all registered ops.
  explicit SinkTranspose(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/1, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    if (op->getNumResults() != 1 ||
        !isa<VectorType>(op->getResult(0).getType()) ||
        !op->hasTrait<OpTrait::Vectorizable>() ||
        !op->hasTrait<OpTrait::Elementwise>())
      return failure();
    vector::TransposeOp first;
    for (Value operand : op->getOperands()) {
      auto transpose = operand.getDefiningOp<vector::TransposeOp>();
      if (!first)
        first = transpose;
      if (transpose ? transpose.getPermutation() != first.getPermutation()
                    : !isSplat(operand))
        return failure();
    }
    if (!first)
      return failure();

    ArrayRef<int64_t> shape = first.getSourceVectorType().getShape();
    SmallVector<Value> operands;
    for (Value operand : op->getOperands()) {
      auto transpose = operand.getDefiningOp<vector::TransposeOp>();
      operands.push_back(transpose ? Value(transpose.getVector())
                                   : respread(rewriter, operand, shape));
    }
    Type type = VectorType::get(shape, getElementTypeOrSelf(op->getResult(0)));
    Operation *early = mlir::clone(rewriter, op, type, operands);
    rewriter.replaceOpWithNewOp<vector::TransposeOp>(op, early->getResult(0),
                                                     first.getPermutation());
    return success();
  }
};

/// A block of lanes in an n-D vector.
struct Box {
  Shape offsets, sizes;

  Box relativeTo(const Box &outer) const {
    Box box = *this;
    for (auto [offset, origin] : llvm::zip_equal(box.offsets, outer.offsets))
      offset -= origin;
    return box;
  }
  std::optional<Box> intersect(const Box &other) const {
    Box box;
    for (size_t k = 0; k < offsets.size(); ++k) {
      int64_t end =
          std::min(offsets[k] + sizes[k], other.offsets[k] + other.sizes[k]);
      box.offsets.push_back(std::max(offsets[k], other.offsets[k]));
      box.sizes.push_back(end - box.offsets[k]);
      if (box.sizes[k] <= 0)
        return std::nullopt;
    }
    return box;
  }
};
} // namespace

static Box boxOf(ArrayAttr offsets, VectorType type) {
  Box box{{}, Shape(type.getShape())};
  for (APInt offset : offsets.getAsValueRange<IntegerAttr>())
    box.offsets.push_back(offset.getSExtValue());
  box.offsets.resize(type.getRank(), 0);
  return box;
}

static Box boxOf(vector::ExtractStridedSliceOp slice) {
  return boxOf(slice.getOffsets(), slice.getType());
}

static Value extractBox(OpBuilder &builder, Value value, const Box &box) {
  return builder.createOrFold<vector::ExtractStridedSliceOp>(
      value.getLoc(), value, box.offsets, box.sizes,
      Shape(box.sizes.size(), 1));
}

/// slice-of-slice
static LogicalResult sliceOfSlice(vector::ExtractStridedSliceOp outer,
                                  PatternRewriter &rewriter) {
  auto inner = outer.getSource().getDefiningOp<vector::ExtractStridedSliceOp>();
  if (!inner)
    return failure();
  Box box = boxOf(outer);
  for (auto [offset, origin] :
       llvm::zip_equal(box.offsets, boxOf(inner).offsets))
    offset += origin;
  rewriter.replaceOp(outer, extractBox(rewriter, inner.getSource(), box));
  return success();
}

/// slice-of-insert: an n-D concatenation is a chain of inserts. The slice lies
/// inside the inserted part, outside it, or across its border.
static LogicalResult sliceOfInsert(vector::ExtractStridedSliceOp slice,
                                   PatternRewriter &rewriter) {
  auto insert = slice.getSource().getDefiningOp<vector::InsertStridedSliceOp>();
  if (!insert ||
      insert.getSourceVectorType().getRank() != slice.getType().getRank())
    return failure();
  Box wanted = boxOf(slice);
  Box inserted = boxOf(insert.getOffsets(), insert.getSourceVectorType());
  std::optional<Box> shared = wanted.intersect(inserted);
  if (!shared) {
    rewriter.replaceOp(slice, extractBox(rewriter, insert.getDest(), wanted));
    return success();
  }
  Value part = extractBox(rewriter, insert.getValueToStore(),
                          shared->relativeTo(inserted));
  if (shared->sizes != wanted.sizes)
    part = vector::InsertStridedSliceOp::create(
        rewriter, slice.getLoc(), part,
        extractBox(rewriter, insert.getDest(), wanted),
        shared->relativeTo(wanted).offsets, Shape(wanted.sizes.size(), 1));
  rewriter.replaceOp(slice, part);
  return success();
}

/// slice-of-shuffle: a concatenation along the first dimension is a shuffle.
static LogicalResult sliceOfShuffle(vector::ExtractStridedSliceOp slice,
                                    PatternRewriter &rewriter) {
  auto shuffle = slice.getSource().getDefiningOp<vector::ShuffleOp>();
  if (!shuffle || shuffle.getV1VectorType().getRank() == 0)
    return failure();
  Box box = boxOf(slice);
  ArrayRef<int64_t> rows =
      shuffle.getMask().slice(box.offsets[0], box.sizes[0]);
  auto allRowsOf = [&](TypedValue<VectorType> operand) {
    box.offsets[0] = 0;
    box.sizes[0] = operand.getType().getDimSize(0);
    return extractBox(rewriter, operand, box);
  };
  Value first = allRowsOf(shuffle.getV1()), second = allRowsOf(shuffle.getV2());
  rewriter.replaceOpWithNewOp<vector::ShuffleOp>(slice, first, second, rows);
  return success();
}

/// shuffle-is-slice: consecutive rows that lie inside one operand.
static LogicalResult shuffleIsSlice(vector::ShuffleOp shuffle,
                                    PatternRewriter &rewriter) {
  ArrayRef<int64_t> rows = shuffle.getMask();
  if (shuffle.getV1VectorType().getRank() == 0 || rows.front() < 0 ||
      !llvm::equal(rows,
                   llvm::seq(rows.front(), rows.front() + std::ssize(rows))))
    return failure();
  int64_t border = shuffle.getV1VectorType().getDimSize(0);
  bool inSecond = rows.front() >= border;
  if (!inSecond && rows.back() >= border)
    return failure();
  Box box =
      boxOf(rewriter.getI64ArrayAttr(rows.front() - (inSecond ? border : 0)),
            shuffle.getType());
  rewriter.replaceOp(shuffle,
                     extractBox(rewriter, shuffle->getOperand(inSecond), box));
  return success();
}

/// compose-shuffles: a shuffle of shuffles that draws on two vectors in all.
static LogicalResult composeShuffles(vector::ShuffleOp outer,
                                     PatternRewriter &rewriter) {
  if (outer.getV1VectorType().getRank() == 0)
    return failure();
  auto rowsOf = [](Value value) {
    return cast<VectorType>(value.getType()).getDimSize(0);
  };
  auto sourceOf = [&](vector::ShuffleOp shuffle, int64_t row) {
    int64_t border = rowsOf(shuffle.getV1());
    return row < border
               ? std::pair<Value, int64_t>(shuffle.getV1(), row)
               : std::pair<Value, int64_t>(shuffle.getV2(), row - border);
  };
  SetVector<Value> sources;
  SmallVector<int64_t> rows;
  bool composes = false;
  for (int64_t wanted : outer.getMask()) {
    auto [source, row] = sourceOf(outer, wanted);
    auto inner = source.getDefiningOp<vector::ShuffleOp>();
    if (row >= 0 && inner && inner.getV1VectorType().getRank() > 0) {
      std::tie(source, row) = sourceOf(inner, inner.getMask()[row]);
      composes = true;
    }
    if (row >= 0)
      sources.insert(source);
    bool inSecond = row >= 0 && source != sources.front();
    rows.push_back(inSecond ? rowsOf(sources.front()) + row : row);
  }
  if (!composes || sources.empty() || sources.size() > 2)
    return failure();
  rewriter.replaceOpWithNewOp<vector::ShuffleOp>(outer, sources.front(),
                                                 sources.back(), rows);
  return success();
}

void multiramp::populateShuffleRules(RewritePatternSet &rules) {
  rules.add(composeTransposes);
  rules.add<SinkTranspose>(rules.getContext());
  rules.add(sliceOfSlice);
  rules.add(sliceOfInsert);
  rules.add(sliceOfShuffle);
  rules.add(shuffleIsSlice);
  rules.add(composeShuffles);
}
