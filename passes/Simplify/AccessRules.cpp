// These rules read `index` arithmetic as if it could not overflow. That is
// sound because they only ever replace subscripts.

#include "passes/Simplify/Rules.h"

#include "lib/Analysis/Buffers.h"
#include "lib/Analysis/IndexAnalysis.h"
#include "lib/IR/Combiners.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace multiramp;

using Ramps = SmallVector<MultiRamp, 2>;

/// Fails unless every subscript is a ramp, and all fit one shape.
static FailureOr<Ramps> rampsInOneShape(IndexAnalysis &analysis,
                                        AccessOpInterface access,
                                        Shape &shape) {
  Ramps ramps;
  shape = {access.getVectorType().getNumElements()};
  for (Value subscript : access.getSubscripts()) {
    FailureOr<LaneIndex> index = analysis.lanes(subscript);
    if (failed(index) || !index->isRamp())
      return failure();
    MultiRamp ramp = index->ramp().simplified();
    if (ramp.isScalar())
      ramp = MultiRamp::splat(ramp.base(), shape);
    FailureOr<Shape> refined = commonRefinement(shape, ramp.shape());
    if (failed(refined))
      return failure();
    shape = refined->empty() ? Shape{1} : *refined;
    ramps.push_back(ramp);
  }
  for (MultiRamp &ramp : ramps) {
    FailureOr<MultiRamp> reshaped = ramp.reshape(shape);
    if (failed(reshaped))
      return failure();
    ramp = *reshaped;
  }
  return ramps;
}

namespace {
/// An access whose subscripts are all ramps, in the fewest dimensions that hold
/// them. A rule changes this, and then rebuilds the op.
struct RampAccess {
  IndexAnalysis analysis;
  AccessOpInterface op;
  Shape shape;
  Ramps ramps;

  LogicalResult recognise(AccessOpInterface access) {
    op = access;
    FailureOr<Ramps> found = rampsInOneShape(analysis, access, shape);
    if (succeeded(found))
      ramps = std::move(*found);
    return found;
  }

  /// Whether the op is already written this way.
  bool isFolded() {
    auto isWrittenOut = [](auto pair) {
      auto [subscript, ramp] = pair;
      return ramp.isUniform()
                 ? subscript.getType().isIndex()
                 : isa_and_present<RampOp>(subscript.getDefiningOp());
    };
    return llvm::equal(op.getVectorType().getShape(), shape) &&
           llvm::all_of(llvm::zip_equal(op.getSubscripts(), ramps),
                        isWrittenOut);
  }

  bool isUniformAlong(size_t dim) const {
    return llvm::all_of(ramps, [&](const MultiRamp &ramp) {
      return ramp.dims()[dim].stride == 0;
    });
  }

  FailureOr<MultiRamp> linearRamp() {
    FailureOr<LaneIndex> linear =
        analysis.linearIndex(op.getMemref(), op.getSubscripts());
    if (failed(linear) || !linear->isRamp())
      return failure();
    return linear->ramp().reshape(shape);
  }

  /// Each subscript can tell apart the lanes of the dimensions that it runs
  /// along, where different subscripts are different addresses.
  bool hasDistinctLanes(const MultiRamp &linear) {
    if (aliasFree(linear).verdict == AliasFreedom::Proved)
      return true;
    if (!hasDistinctElements(op.getMemref().getType()))
      return false;
    llvm::SmallBitVector separated(shape.size());
    for (const MultiRamp &ramp : ramps) {
      Shape moving;
      for (auto [dim, dimension] : llvm::enumerate(ramp.dims()))
        if (dimension.stride != 0)
          moving.push_back(dim);
      if (aliasFree(ramp.reorder(moving)).verdict == AliasFreedom::Proved)
        for (int64_t dim : moving)
          separated.set(dim);
    }
    return separated.all();
  }

  /// The subscripts along the dimensions in `order`.
  SmallVector<Value> subscripts(OpBuilder &builder, ArrayRef<int64_t> order) {
    return llvm::map_to_vector(ramps, [&](const MultiRamp &ramp) {
      MultiRamp kept = ramp.reorder(order);
      return analysis.materialize(builder, op.getLoc(),
                                  kept.isUniform() ? MultiRamp(kept.base())
                                                   : kept);
    });
  }

  /// Replaces the op by one whose dimension k is `order[k]` of `shape`.
  void rebuild(PatternRewriter &rewriter, ArrayRef<int64_t> order);
};
} // namespace

static Value transposed(OpBuilder &builder, Value value,
                        ArrayRef<int64_t> order) {
  if (!value || llvm::is_sorted(order))
    return value;
  return vector::TransposeOp::create(builder, value.getLoc(), value, order);
}

void RampAccess::rebuild(PatternRewriter &rewriter, ArrayRef<int64_t> order) {
  auto rearranged = [&](Value value) {
    return transposed(rewriter, reshapeLanes(rewriter, value, shape), order);
  };
  Location loc = op.getLoc();
  Value memref = op.getMemref(), mask = rearranged(op.getMask());
  SmallVector<Value> indices = subscripts(rewriter, order);
  if (auto store = dyn_cast<StoreOp>(*op)) {
    rewriter.replaceOpWithNewOp<StoreOp>(op, rearranged(store.getValue()),
                                         memref, indices, mask);
  } else if (auto sum = dyn_cast<AccumulateOp>(*op)) {
    rewriter.replaceOpWithNewOp<AccumulateOp>(
        op, sum.getKind(), rearranged(sum.getValue()), memref, indices, mask,
        sum.getFastmath(), sum.getAtomic());
  } else {
    VectorType type = op.getVectorType();
    Value lanes =
        LoadOp::create(rewriter, loc,
                       VectorType::get(applyPermutation(ArrayRef(shape), order),
                                       type.getElementType()),
                       memref, indices, mask);
    lanes = transposed(rewriter, lanes, inversePermutation(order));
    rewriter.replaceOp(op, reshapeLanes(rewriter, lanes, type.getShape()));
  }
}

/// fold-subscripts: index arithmetic becomes one `mr.ramp` or scalar for each
/// subscript. Dimensions are split, merged and dropped to fit.
static LogicalResult foldSubscripts(RampAccess &access,
                                    PatternRewriter &rewriter) {
  if (access.isFolded())
    return failure();
  access.rebuild(rewriter,
                 llvm::to_vector(llvm::seq<int64_t>(access.shape.size())));
  return success();
}

/// drop-repeated-lanes: a dimension along which an unmasked load does not move
/// becomes a broadcast.
static LogicalResult dropRepeatedLanes(RampAccess &access,
                                       PatternRewriter &rewriter) {
  if (!isa<LoadOp>(*access.op) || access.op.getMask())
    return failure();
  Shape moving, narrow, padded(access.shape.size(), 1);
  for (auto [dim, lanes] : llvm::enumerate(access.shape)) {
    if (access.isUniformAlong(dim))
      continue;
    moving.push_back(dim);
    narrow.push_back(padded[dim] = lanes);
  }
  if (moving.size() == access.shape.size())
    return failure();

  Location loc = access.op.getLoc();
  Value memref = access.op.getMemref();
  VectorType type = access.op.getVectorType();
  Type element = type.getElementType();
  SmallVector<Value> indices = access.subscripts(rewriter, moving);
  Value lanes;
  if (moving.empty()) {
    lanes = memref::LoadOp::create(rewriter, loc, memref, indices);
  } else {
    lanes = LoadOp::create(rewriter, loc, VectorType::get(narrow, element),
                           memref, indices, Value());
    lanes = reshapeLanes(rewriter, lanes, padded);
  }
  lanes = vector::BroadcastOp::create(
      rewriter, loc, VectorType::get(access.shape, element), lanes);
  rewriter.replaceOp(access.op, reshapeLanes(rewriter, lanes, type.getShape()));
  return success();
}

/// rotate-stride-one: the dense dimension goes innermost, with one transpose.
/// This reorders the lanes, so a write must not depend on their order.
static LogicalResult rotateStrideOne(RampAccess &access,
                                     PatternRewriter &rewriter) {
  FailureOr<MultiRamp> linear = access.linearRamp();
  if (failed(linear))
    return failure();
  FailureOr<Rotation> rotation = rotateStrideOneInnermost(*linear);
  if (failed(rotation) || llvm::is_sorted(rotation->order))
    return failure();
  auto sum = dyn_cast<AccumulateOp>(*access.op);
  bool anyOrder = isa<LoadOp>(*access.op) ||
                  (sum && isReorderable(sum.getKind(), sum.getVectorType(),
                                        sum.getFastmath()));
  if (!anyOrder && !access.hasDistinctLanes(*linear))
    return failure();
  access.rebuild(rewriter, rotation->order);
  return success();
}

/// fold-some-subscripts: where one subscript is no ramp, the others still
/// become ramps or scalars, in the shape that the access has.
static LogicalResult foldSomeSubscripts(AccessOpInterface access,
                                        PatternRewriter &rewriter) {
  IndexAnalysis analysis;
  unsigned first = access.getSubscripts().getBeginOperandIndex();
  for (auto [position, subscript] : llvm::enumerate(access.getSubscripts())) {
    FailureOr<LaneIndex> index = analysis.lanes(subscript);
    if (subscript.getType().isIndex() || failed(index) || !index->isRamp())
      continue;
    FailureOr<MultiRamp> ramp =
        index->ramp().reshape(access.getVectorType().getShape());
    if (index->isUniform())
      ramp = MultiRamp(index->ramp().base());
    else if (failed(ramp) || subscript.getDefiningOp<RampOp>())
      continue;
    Value folded = analysis.materialize(rewriter, access.getLoc(), *ramp);
    rewriter.modifyOpInPlace(
        access, [&] { access->setOperand(first + position, folded); });
    return success();
  }
  return failure();
}

namespace {
/// The rules share one recognition, which is most of their cost.
struct SimplifyAccess : OpInterfaceRewritePattern<AccessOpInterface> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(AccessOpInterface op,
                                PatternRewriter &rewriter) const override {
    RampAccess access;
    if (failed(access.recognise(op)))
      return foldSomeSubscripts(op, rewriter);
    return success(succeeded(dropRepeatedLanes(access, rewriter)) ||
                   succeeded(rotateStrideOne(access, rewriter)) ||
                   succeeded(foldSubscripts(access, rewriter)));
  }
};
} // namespace

void multiramp::populateAccessRules(RewritePatternSet &rules) {
  rules.add<SimplifyAccess>(rules.getContext());
}
