#include "lib/Transforms/Rules/Rules.h"

#include "lib/IR/Combiners.h"
#include "lib/Transforms/Rules/SplitAccumulation.h"

#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace multiramp;

static bool isReorderable(ReduceOp reduce) {
  return isReorderable(reduce.getKind(), reduce.getType(),
                       reduce.getFastmath());
}

static Value withType(OpBuilder &builder, Value value, Type type) {
  return reshapeLanes(builder, value, cast<VectorType>(type).getShape());
}

/// reduce-nothing: the value is the identity, or has one lane for each result.
static LogicalResult reduceNothing(ReduceOp reduce, PatternRewriter &rewriter) {
  if (isIdentity(reduce.getKind(), reduce.getValue())) {
    rewriter.replaceOp(reduce, reduce.getAcc());
    return success();
  }
  VectorType type = reduce.getValue().getType();
  if (llvm::any_of(reduce.getDims(),
                   [&](int64_t dim) { return type.getDimSize(dim) != 1; }) ||
      !isa<VectorType>(reduce.getType()))
    return failure();
  rewriter.replaceOp(
      reduce, createCombiner(
                  rewriter, reduce.getLoc(), reduce.getKind(), reduce.getAcc(),
                  withType(rewriter, reduce.getValue(), reduce.getType()),
                  reduce.getFastmath()));
  return success();
}

/// fuse-reductions: reduce(reduce(x, a), b) is reduce(x, reduce(a, b)).
static LogicalResult fuseReductions(ReduceOp outer, PatternRewriter &rewriter) {
  auto inner = outer.getValue().getDefiningOp<ReduceOp>();
  if (!inner || !inner->hasOneUse() || inner.getKind() != outer.getKind() ||
      inner->getBlock() != outer->getBlock() || !isReorderable(inner) ||
      !isReorderable(outer))
    return failure();
  Shape dims;
  int64_t kept = 0;
  for (int64_t dim : llvm::seq(inner.getValue().getType().getRank()))
    if (llvm::is_contained(inner.getDims(), dim) ||
        llvm::is_contained(outer.getDims(), kept++))
      dims.push_back(dim);
  arith::FastMathFlags flags =
      withoutValuePromises(inner.getFastmath() & outer.getFastmath());
  Value start =
      ReduceOp::create(rewriter, outer.getLoc(), outer.getKind(),
                       inner.getAcc(), outer.getAcc(), outer.getDims(), flags);
  rewriter.replaceOpWithNewOp<ReduceOp>(outer, outer.getKind(),
                                        inner.getValue(), start, dims, flags);
  return success();
}

namespace {
/// A factor that is a narrow integer, extended and then spread over lanes.
struct NarrowFactor {
  Value narrow;
  bool isUnsigned;
  /// The ops that spread it, last first.
  SmallVector<Operation *> spreading;

  static std::optional<NarrowFactor> match(Value wide) {
    SmallVector<Operation *> spreading;
    Operation *op = wide.getDefiningOp();
    for (; isa_and_present<vector::BroadcastOp, vector::ShapeCastOp,
                           vector::TransposeOp>(op);
         op = op->getOperand(0).getDefiningOp())
      spreading.push_back(op);
    if (!isa_and_present<arith::ExtSIOp, arith::ExtUIOp>(op))
      return std::nullopt;
    NarrowFactor factor{op->getOperand(0), isa<arith::ExtUIOp>(op), spreading};
    if (factor.bits() != 8 && factor.bits() != 16)
      return std::nullopt;
    return factor;
  }

  unsigned bits() const {
    return getElementTypeOrSelf(narrow).getIntOrFloatBitWidth();
  }

  /// Spreads the narrow value instead, after extending it to `width` bits.
  Value rebuild(OpBuilder &builder, unsigned width) {
    Type element = builder.getIntegerType(width);
    auto retyped = [&](Value value) -> Type {
      auto type = dyn_cast<VectorType>(value.getType());
      return type ? Type(type.clone(element)) : element;
    };
    Value value = narrow;
    if (width > bits() && std::exchange(isUnsigned, false))
      value = arith::ExtUIOp::create(builder, value.getLoc(), retyped(value),
                                     value);
    else if (width > bits())
      value = arith::ExtSIOp::create(builder, value.getLoc(), retyped(value),
                                     value);
    for (Operation *op : llvm::reverse(spreading))
      value =
          clone(builder, op, retyped(op->getResult(0)), value)->getResult(0);
    return value;
  }
};

/// 32-bit products of narrow factors, perhaps under a mask.
struct WideningProduct {
  NarrowFactor lhs, rhs;
  Value mask;

  static std::optional<WideningProduct> match(Value value) {
    if (!getElementTypeOrSelf(value).isInteger(32))
      return std::nullopt;
    Value mask;
    if (auto select = value.getDefiningOp<arith::SelectOp>();
        select && matchPattern(select.getFalseValue(), m_Zero())) {
      mask = select.getCondition();
      value = select.getTrueValue();
    }
    SmallVector<Operation *> rearranging;
    for (; isa_and_present<vector::ShapeCastOp, vector::TransposeOp>(
             value.getDefiningOp());
         value = rearranging.back()->getOperand(0))
      rearranging.push_back(value.getDefiningOp());
    auto product = value.getDefiningOp<arith::MulIOp>();
    if (!product)
      return std::nullopt;
    std::optional<NarrowFactor> lhs = NarrowFactor::match(product.getLhs());
    std::optional<NarrowFactor> rhs = NarrowFactor::match(product.getRhs());
    if (!lhs || !rhs)
      return std::nullopt;
    for (NarrowFactor *factor : {&*lhs, &*rhs})
      factor->spreading.insert(factor->spreading.begin(), rearranging.begin(),
                               rearranging.end());
    return WideningProduct{*lhs, *rhs, mask};
  }

  unsigned bits() const { return std::max(lhs.bits(), rhs.bits()); }

  /// The dimension among `dims` to group along, and the size of a group.
  std::optional<std::pair<int64_t, int64_t>>
  findGroups(ArrayRef<int64_t> shape, ArrayRef<int64_t> dims) const {
    for (int64_t group = 32 / bits(); group > 1; group /= 2)
      for (int64_t dim : llvm::reverse(dims))
        if (shape[dim] % group == 0)
          return std::pair(dim, group);
    return std::nullopt;
  }
};
} // namespace

static Value zeros(OpBuilder &builder, Location loc, Type type) {
  return createIdentity(builder, loc, CombiningKind::ADD, type);
}

/// form-dot: a sum of widening products adds each group with `mr.dot` first.
static LogicalResult formDot(ReduceOp reduce, PatternRewriter &rewriter) {
  std::optional<WideningProduct> product =
      WideningProduct::match(reduce.getValue());
  if (reduce.getKind() != CombiningKind::ADD || !product)
    return failure();
  VectorType type = reduce.getValue().getType();
  auto groups = product->findGroups(type.getShape(), reduce.getDims());
  if (!groups)
    return failure();
  auto [dim, group] = *groups;

  Location loc = reduce.getLoc();
  unsigned bits = product->bits();
  auto rebuild = [&](NarrowFactor &factor) -> Value {
    Value value = factor.rebuild(rewriter, bits);
    if (!product->mask)
      return value;
    return arith::SelectOp::create(rewriter, loc, product->mask, value,
                                   zeros(rewriter, loc, value.getType()));
  };
  Value lhs = rebuild(product->lhs), rhs = rebuild(product->rhs);
  VectorType sums =
      VectorType::Builder(type).setDim(dim, type.getDimSize(dim) / group);
  Value dot =
      DotOp::create(rewriter, loc, sums, lhs, rhs, zeros(rewriter, loc, sums),
                    dim, product->lhs.isUnsigned, product->rhs.isUnsigned);
  rewriter.modifyOpInPlace(reduce, [&] { reduce.getValueMutable().set(dot); });
  return success();
}

/// add-into-dot: `acc + dot(a, b, 0)` is `dot(a, b, acc)`.
static LogicalResult addIntoDot(arith::AddIOp add, PatternRewriter &rewriter) {
  for (unsigned side : {0, 1}) {
    Value addend = add->getOperand(side);
    auto cast = addend.getDefiningOp<vector::ShapeCastOp>();
    auto dot = (cast ? Value(cast.getSource()) : addend).getDefiningOp<DotOp>();
    if (!dot || !addend.hasOneUse() || !dot->hasOneUse() ||
        dot->getBlock() != add->getBlock() ||
        !matchPattern(dot.getAcc(), m_Zero()))
      continue;
    Value acc = reshapeLanes(rewriter, add->getOperand(1 - side),
                             dot.getType().getShape());
    Operation *fused = clone(rewriter, dot, dot.getType(),
                             ValueRange{dot.getLhs(), dot.getRhs(), acc});
    rewriter.replaceOp(add,
                       withType(rewriter, fused->getResult(0), add.getType()));
    return success();
  }
  return failure();
}

/// reduce-before-accumulate: where widening products go to one address, their
/// sum is spelled out, so that form-dot sees it.
static LogicalResult reduceBeforeAccumulate(AccumulateOp sum,
                                            PatternRewriter &rewriter) {
  std::optional<WideningProduct> product =
      WideningProduct::match(sum.getValue());
  if (sum.getKind() != CombiningKind::ADD || !product)
    return failure();
  IndexAnalysis analysis;
  std::optional<SplitAccumulation> split = SplitAccumulation::of(analysis, sum);
  if (!split ||
      !product->findGroups(split->getAccess().shape, split->getStillDims()))
    return failure();
  split->createAccumulation(
      rewriter, split->createTotals(rewriter, split->createStart(rewriter)));
  rewriter.eraseOp(sum);
  return success();
}

void multiramp::populateReductionRules(RewritePatternSet &rules) {
  rules.add(reduceNothing);
  rules.add(formDot);
  rules.add(fuseReductions);
  rules.add(addIntoDot);
  rules.add(reduceBeforeAccumulate);
}
