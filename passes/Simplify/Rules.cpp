#include "passes/Simplify/Rules.h"

#include "lib/Analysis/IndexAnalysis.h"
#include "lib/IR/Remarks.h"
#include "lib/IR/Requests.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace multiramp;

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
    if (hasRequest(op) && wantsRemarks(op))
      emitTaggedRemark(op->getLoc(), RemarkTag::Vectorized)
          << "nothing to vectorize: the loop has no effect of its own";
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
} // namespace

void multiramp::addAccessRule(RewritePatternSet &rules,
                              const AccessRule::Rule &rule) {
  for (StringRef name :
       {LoadOp::getOperationName(), StoreOp::getOperationName(),
        AccumulateOp::getOperationName()})
    rules.add<AccessRule>(name, rule, rules.getContext());
}

LogicalResult multiramp::applyRules(Operation *root, RewritePatternSet &&rules,
                                    IndexAnalysis *analysis) {
  FrozenRewritePatternSet frozen(std::move(rules));
  ChangeListener listener(analysis);
  GreedyRewriteConfig config;
  config.setListener(&listener)
      .setUseTopDownTraversal()
      .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled)
      .setMaxIterations(32);
  IRRewriter rewriter(root->getContext(), &listener);
  // Merging equal values can let a rule apply, and the other way round.
  for (bool merged = true; merged;) {
    if (failed(applyPatternsGreedily(root, frozen, config)))
      return root->emitError() << "the simplifier found no fixed point";
    DominanceInfo dominance(root);
    eliminateCommonSubExpressions(rewriter, dominance, root, &merged);
  }
  return success();
}

Value multiramp::reshapeLanes(OpBuilder &builder, Value value,
                              ArrayRef<int64_t> shape) {
  if (!value)
    return value;
  Type element = getElementTypeOrSelf(value);
  return builder.createOrFold<vector::ShapeCastOp>(
      value.getLoc(), VectorType::get(shape, element), value);
}
