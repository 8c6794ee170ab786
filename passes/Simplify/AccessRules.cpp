// These rules read `index` arithmetic as if it could not overflow. That is
// sound because they only ever replace subscripts.

#include "passes/Simplify/Rules.h"

#include "lib/Analysis/AccumulationPlan.h"
#include "lib/IR/Combiners.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace multiramp;

namespace {
/// An access whose subscripts are all ramps, in the fewest dimensions that hold
/// them.
struct Recognised : RampAccess {
  IndexAnalysis &analysis;
  AccessOpInterface op;

  /// Whether the op is already written this way.
  bool isFolded() {
    auto isWrittenOut = [](auto pair) {
      auto [subscript, ramp] = pair;
      return ramp.isUniform()
                 ? subscript.getType().isIndex()
                 : isa_and_present<RampOp>(subscript.getDefiningOp());
    };
    return llvm::equal(op.getVectorType().getShape(), shape) &&
           llvm::all_of(llvm::zip_equal(op.getSubscripts(), subscripts),
                        isWrittenOut);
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

void Recognised::rebuild(PatternRewriter &rewriter, ArrayRef<int64_t> order) {
  auto rearranged = [&](Value value) {
    return transposed(rewriter, reshapeLanes(rewriter, value, shape), order);
  };
  Location loc = op.getLoc();
  Value memref = op.getMemref(), mask = rearranged(op.getMask());
  SmallVector<Value> indices = materialize(analysis, rewriter, loc, order);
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
static LogicalResult foldSubscripts(Recognised &access,
                                    PatternRewriter &rewriter) {
  if (access.isFolded())
    return failure();
  access.rebuild(rewriter,
                 llvm::to_vector(llvm::seq<int64_t>(access.shape.size())));
  return success();
}

/// drop-repeated-lanes: a dimension along which an unmasked load does not move
/// becomes a broadcast.
static LogicalResult dropRepeatedLanes(Recognised &access,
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
  SmallVector<Value> indices =
      access.materialize(access.analysis, rewriter, loc, moving);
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
static LogicalResult rotateStrideOne(Recognised &access,
                                     PatternRewriter &rewriter) {
  Dimensions linear;
  for (auto [dim, lanes] : llvm::enumerate(access.shape))
    linear.push_back({access.strideAlong(dim), lanes});
  FailureOr<Rotation> rotation = rotateStrideOneInnermost(MultiRamp(0, linear));
  if (failed(rotation) || llvm::is_sorted(rotation->order))
    return failure();
  auto sum = dyn_cast<AccumulateOp>(*access.op);
  bool anyOrder = isa<LoadOp>(*access.op) ||
                  (sum && isReorderable(sum.getKind(), sum.getVectorType(),
                                        sum.getFastmath()));
  if (!anyOrder && !access.hasDistinctLanes())
    return failure();
  access.rebuild(rewriter, rotation->order);
  return success();
}

/// fold-some-subscripts: where one subscript is not a ramp, the others still
/// become ramps or scalars, in the shape that the access has.
static LogicalResult foldSomeSubscripts(AccessOpInterface access,
                                        IndexAnalysis &analysis,
                                        PatternRewriter &rewriter) {
  if (access.getSubscripts().empty())
    return failure();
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

/// The rules share one recognition, which is most of their cost.
static LogicalResult simplifyAccess(AccessOpInterface op,
                                    IndexAnalysis &analysis,
                                    PatternRewriter &rewriter) {
  FailureOr<RampAccess> ramps =
      RampAccess::of(analysis, op, op.getVectorType().getNumElements());
  if (failed(ramps) || ramps->shape.empty())
    return foldSomeSubscripts(op, analysis, rewriter);
  Recognised access{std::move(*ramps), analysis, op};
  return success(succeeded(dropRepeatedLanes(access, rewriter)) ||
                 succeeded(rotateStrideOne(access, rewriter)) ||
                 succeeded(foldSubscripts(access, rewriter)));
}

void multiramp::populateAccessRules(RewritePatternSet &rules,
                                    IndexAnalysis &analysis) {
  addAccessRule(rules, [&](AccessOpInterface op, PatternRewriter &rewriter) {
    return simplifyAccess(op, analysis, rewriter);
  });
}
