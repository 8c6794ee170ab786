#include "lib/Transforms/Rules/Rules.h"

#include "lib/Analysis/IndexAnalysis.h"
#include "lib/IR/Requests.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace multiramp;

static bool foldsFaithfully(Operation *op) {
  // With nothing to reduce, upstream drops the accumulator.
  if (auto reduction = dyn_cast<vector::MultiDimReductionOp>(op))
    return !reduction.getReductionDims().empty();
  // Upstream folds a math function with the C library, so its last bit would
  // depend on whether an operand is known.
  return !isa_and_present<math::MathDialect>(op->getDialect()) ||
         !isa<FloatType>(getElementTypeOrSelf(op->getResult(0)));
}

namespace {
struct ChangeListener : RewriterBase::Listener {
  explicit ChangeListener(IndexAnalysis *analysis) : analysis(analysis) {}

  void notifyOperationModified(Operation *op) override {
    if (analysis)
      analysis->reconsider(op->getResults());
  }

  void notifyBlockErased(Block *block) override {
    if (analysis)
      analysis->forget(block->getArguments());
  }

  void notifyOperationErased(Operation *op) override {
    reportDeadRequest(op);
    if (analysis)
      analysis->forget(op->getResults());
  }

  IndexAnalysis *analysis;
};

/// A rule for an interface would have each rule set search all registered ops.
struct AccessRule : RewritePattern {
  using Rule =
      std::function<LogicalResult(AccessOpInterface, PatternRewriter &)>;

  AccessRule(StringRef opName, Rule rule, MLIRContext *context)
      : RewritePattern(opName, /*benefit=*/1, context), rule(std::move(rule)) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    return rule(cast<AccessOpInterface>(op), rewriter);
  }

  Rule rule;
};

/// Stands in for the driver's own folding, which can change a result.
struct FoldRule : RewritePattern {
  explicit FoldRule(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/2, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    SmallVector<Value> results;
    if (!foldsFaithfully(op) || failed(rewriter.tryFold(op, results)))
      return failure();
    if (results.empty())
      rewriter.modifyOpInPlace(op, [] {});
    else
      rewriter.replaceOp(op, results);
    return success();
  }
};
} // namespace

void multiramp::addAccessRule(RewritePatternSet &rules,
                              const AccessRule::Rule &rule) {
  for (StringRef name :
       {LoadOp::getOperationName(), StoreOp::getOperationName(),
        AccumulateOp::getOperationName()})
    rules.add<AccessRule>(name, rule, rules.getContext());
}

/// After each change the greedy driver looks through the ops around it, to see
/// if they are dead. In a long block that is quadratic. So a first run leaves
/// out the ops around such blocks.
static void settleLongBlocks(Operation *root,
                             const FrozenRewritePatternSet &rules,
                             GreedyRewriteConfig config) {
  constexpr unsigned longBlock = 128;
  SmallVector<Operation *> ops;
  DenseSet<Operation *> aroundLongBlocks;
  root->walk([&](Block *block) {
    if (llvm::hasNItemsOrMore(*block, longBlock))
      for (Operation *op = block->getParentOp();
           op && aroundLongBlocks.insert(op).second;)
        op = op->getParentOp();
  });
  if (aroundLongBlocks.empty())
    return;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!aroundLongBlocks.contains(op))
      ops.push_back(op);
  });
  // The driver takes the last op of its list first.
  std::ranges::reverse(ops);
  (void)applyOpPatternsGreedily(
      ops, rules,
      config.setScope(&root->getRegion(0))
          .setStrictness(GreedyRewriteStrictness::ExistingAndNewOps));
}

static GreedyRewriteConfig configure(ChangeListener &listener) {
  return GreedyRewriteConfig()
      .setListener(&listener)
      .enableFolding(false)
      .setUseTopDownTraversal()
      .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled)
      .setMaxIterations(32);
}

static LogicalResult findFixedPoint(Operation *root,
                                    const FrozenRewritePatternSet &rules,
                                    ChangeListener &listener) {
  IRRewriter rewriter(root->getContext(), &listener);
  // Merging equal values can let a rule apply, and the other way round.
  for (bool merged = true; merged;) {
    settleLongBlocks(root, rules, configure(listener));
    if (failed(applyPatternsGreedily(root, rules, configure(listener))))
      return root->emitError() << "the simplifier found no fixed point";
    DominanceInfo dominance(root);
    eliminateCommonSubExpressions(rewriter, dominance, root, &merged);
  }
  return success();
}

LogicalResult multiramp::applyRules(Operation *root,
                                    RewritePatternSet &&rules) {
  rules.add<FoldRule>(root->getContext());
  ChangeListener listener(nullptr);
  return findFixedPoint(root, std::move(rules), listener);
}

LogicalResult multiramp::applyLocalRules(Operation *root,
                                         RewritePatternSet &&rules,
                                         IndexAnalysis &analysis) {
  rules.add<FoldRule>(root->getContext());
  ChangeListener listener(&analysis);

  return findFixedPoint(root, std::move(rules), listener);
}

Value multiramp::reshapeLanes(OpBuilder &builder, Value value,
                              ArrayRef<int64_t> shape) {
  if (!value)
    return value;
  Type element = getElementTypeOrSelf(value);
  return builder.createOrFold<vector::ShapeCastOp>(
      value.getLoc(), VectorType::get(shape, element), value);
}
