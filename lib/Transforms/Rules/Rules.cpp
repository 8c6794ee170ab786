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
/// if they are dead. In a long block that is quadratic, unless the block is its
/// whole scope.
static void settleLongBlocks(Operation *root,
                             const FrozenRewritePatternSet &rules,
                             GreedyRewriteConfig config) {
  constexpr unsigned longBlock = 128;
  auto hasRegions = [](Operation &op) { return op.getNumRegions() != 0; };
  SmallVector<Block *> blocks;
  root->walk([&](Block *block) {
    if (llvm::hasNItemsOrMore(*block, longBlock) &&
        llvm::none_of(*block, hasRegions))
      blocks.push_back(block);
  });
  for (Block *block : blocks) {
    // The driver takes the last op of its list first.
    auto ops = llvm::to_vector(llvm::make_pointer_range(llvm::reverse(*block)));
    (void)applyOpPatternsGreedily(ops, rules,
                                  config.setScope(block->getParent()));
  }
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
  FrozenRewritePatternSet frozen(std::move(rules));
  ChangeListener listener(&analysis);
  settleLongBlocks(root, frozen, configure(listener));
  return findFixedPoint(root, frozen, listener);
}

Value multiramp::reshapeLanes(OpBuilder &builder, Value value,
                              ArrayRef<int64_t> shape) {
  if (!value)
    return value;
  Type element = getElementTypeOrSelf(value);
  return builder.createOrFold<vector::ShapeCastOp>(
      value.getLoc(), VectorType::get(shape, element), value);
}
