// An exporter writes one op for each addition. The scheduler could fuse their
// loops too, but here it is cheaper, and views do not stand in the way.

#include "lib/IR/Weights.h"
#include "passes/Import/Tensors/Tensors.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/Transforms/Transforms.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace multiramp;

template <typename ReshapeOp>
static LogicalResult reshapeWeights(ReshapeOp reshape,
                                    PatternRewriter &rewriter) {
  DenseResourceElementsAttr weights;
  if (!reshape.getType().hasStaticShape() ||
      !matchPattern(reshape.getSrc(), m_Constant(&weights)))
    return failure();
  rewriter.replaceOpWithNewOp<arith::ConstantOp>(
      reshape, viewWeights(weights, reshape.getResultType()));
  return success();
}

template <typename... Ops>
static void addCanonicalizations(RewritePatternSet &patterns) {
  (Ops::getCanonicalizationPatterns(patterns, patterns.getContext()), ...);
}

void importing::applyTensorPatterns(func::FuncOp function,
                                    RewritePatternSet patterns) {
  addCanonicalizations<cf::AssertOp, tensor::CastOp, tensor::CollapseShapeOp,
                       tensor::DimOp, tensor::EmptyOp, tensor::ExpandShapeOp>(
      patterns);
  tensor::populateFoldTensorEmptyPatterns(patterns);
  memref::populateResolveRankedShapedTypeResultDimsPatterns(patterns);
  patterns.add(reshapeWeights<tensor::CollapseShapeOp>);
  patterns.add(reshapeWeights<tensor::ExpandShapeOp>);
  // The program is right wherever the rewriting stops.
  (void)applyPatternsGreedily(
      function, std::move(patterns),
      GreedyRewriteConfig()
          .setUseTopDownTraversal()
          .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled));
}

void importing::simplifyTensorOps(func::FuncOp function) {
  RewritePatternSet patterns(function.getContext());
  linalg::ControlDropUnitDims control;
  control.controlFn = [all = control.controlFn](Operation *op) {
    bool isOnTensors = op->getNumResults() != 0;
    return isOnTensors ? all(op) : SmallVector<unsigned>();
  };
  linalg::populateFoldUnitExtentDimsPatterns(patterns, control);
  linalg::populateEraseUnusedOperandsAndResultsPatterns(patterns);
  addCanonicalizations<linalg::FillOp>(patterns);
  applyTensorPatterns(function, std::move(patterns));

  // A value with one user can be fused, and equal sizes need no assertion.
  IRRewriter rewriter(function.getContext());
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, function);
}

static size_t countPayloadOps(linalg::GenericOp op) {
  return op.getBody()->getOperations().size() - 1;
}

static bool shouldFuse(OpOperand *operand) {
  // Each fusion copies both bodies, so a long chain would take quadratic time.
  constexpr size_t maxPayloadOps = 256;
  auto producer = operand->get().getDefiningOp<linalg::GenericOp>();
  auto consumer = dyn_cast<linalg::GenericOp>(operand->getOwner());
  if (!producer || !consumer || producer->getBlock() != consumer->getBlock() ||
      producer->getNumResults() != 1)
    return false;
  // A transpose or a broadcast only changes the user's subscripts.
  if (countPayloadOps(producer) == 0)
    return true;
  return llvm::hasSingleElement(producer->getUses()) &&
         consumer.getMatchingIndexingMap(operand).isPermutation() &&
         countPayloadOps(producer) + countPayloadOps(consumer) <= maxPayloadOps;
}

void importing::fuseTensorOps(func::FuncOp function) {
  RewritePatternSet patterns(function.getContext());
  linalg::populateElementwiseOpsFusionPatterns(patterns, shouldFuse);
  addCanonicalizations<linalg::GenericOp>(patterns);
  applyTensorPatterns(function, std::move(patterns));
}
