#include "passes/Simplify/Rules.h"

#include "lib/IR/Remarks.h"
#include "lib/IR/Requests.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace multiramp;

namespace {
struct ReportErasedRequests : RewriterBase::Listener {
  void notifyOperationErased(Operation *op) override {
    if (hasRequest(op) && wantsRemarks(op))
      emitTaggedRemark(op->getLoc(), RemarkTag::Vectorized)
          << "nothing to vectorize: the loop has no effect of its own";
  }
};
} // namespace

LogicalResult multiramp::applyRules(Operation *root,
                                    RewritePatternSet &&rules) {
  FrozenRewritePatternSet frozen(std::move(rules));
  ReportErasedRequests listener;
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
