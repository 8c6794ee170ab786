#include "lib/Frontend/Foreign.h"
#include "lib/IR/Weights.h"
#include "passes/Import/Tensors/Tensors.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace mlir;
using namespace multiramp;

/// Upstream's folders copy a dense constant into the context, which never frees
/// it. They leave a resource alone.
static LogicalResult hideFromFolders(arith::ConstantOp constant) {
  constexpr size_t fewBytes = 1024;
  auto type = dyn_cast<RankedTensorType>(constant.getType());
  if (!type)
    return success();
  std::optional<ArrayRef<char>> bytes = findRawBytes(constant.getValue());
  if (!bytes && !isa<DenseIntOrFPElementsAttr>(constant.getValue()))
    return constant.emitOpError()
           << "is not supported: its value must be dense<...>, or a "
              "dense_resource whose bytes are in the file";
  if (bytes && bytes->size() > fewBytes)
    constant.setValueAttr(viewWeights(constant.getValue(), type));
  return success();
}

/// Rewrites the ops that are no loop nest as several that are.
static LogicalResult decompose(RewriterBase &rewriter, Operation *op) {
  rewriter.setInsertionPoint(op);
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return hideFromFolders(constant);
  if (auto cast = dyn_cast<tensor::BitcastOp>(op)) {
    rewriter.replaceOpWithNewOp<arith::BitcastOp>(op, cast.getType(),
                                                  cast.getSource());
    return success();
  }
  if (isa<tensor::GatherOp, tensor::ScatterOp>(op))
    return refuseOp(op);
  if (!isa<linalg::LinalgDialect>(op->getDialect()) ||
      isa<linalg::LinalgOp, linalg::IndexOp, linalg::YieldOp>(op))
    return success();
  if (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<BaseMemRefType>))
    return op->emitOpError() << "is supported only on tensors";
  if (auto pack = dyn_cast<linalg::PackOp>(op);
      pack && succeeded(linalg::lowerPack(rewriter, pack)))
    return success();
  if (auto unpack = dyn_cast<linalg::UnPackOp>(op);
      unpack && succeeded(linalg::lowerUnPack(rewriter, unpack)))
    return success();
  auto softmax = dyn_cast<linalg::SoftmaxOp>(op);
  if (!softmax)
    return refuseOp(op);
  FailureOr<SmallVector<Value>> results = softmax.decomposeOperation(rewriter);
  if (failed(results))
    return refuseOp(op);
  rewriter.replaceOp(op, *results);
  return success();
}

/// A loop takes its trip count from one operand. Without this, the rest of a
/// larger one would be skipped in silence.
static void assertSizesAgree(OpBuilder &b, linalg::LinalgOp op) {
  Location loc = op.getLoc();
  SmallVector<std::pair<Value, unsigned>> firstSides(op.getNumLoops());
  for (OpOperand *operand : op.getOpOperandsMatchingBBargs()) {
    AffineMap map = op.getMatchingIndexingMap(operand);
    for (auto [side, subscript] : llvm::enumerate(map.getResults())) {
      auto loop = dyn_cast<AffineDimExpr>(subscript);
      if (!loop)
        continue;
      auto &[first, firstSide] = firstSides[loop.getPosition()];
      if (!first) {
        first = operand->get();
        firstSide = side;
        continue;
      }
      if (!cast<ShapedType>(first.getType()).isDynamicDim(firstSide) &&
          ShapedType::isStatic(op.getShape(operand)[side]))
        continue;
      Value expected = linalg::createOrFoldDimOp(b, loc, first, firstSide);
      Value actual = linalg::createOrFoldDimOp(b, loc, operand->get(), side);
      Value agree = b.createOrFold<arith::CmpIOp>(loc, arith::CmpIPredicate::eq,
                                                  actual, expected);
      if (!getConstantIntValue(agree).value_or(0))
        cf::AssertOp::create(b, loc, agree,
                             llvm::formatv("the operands of '{0}' do not agree "
                                           "on the size of its dimension {1}",
                                           op->getName(), loop.getPosition())
                                 .str());
    }
  }
}

LogicalResult importing::generalize(func::FuncOp function) {
  IRRewriter rewriter(function.getContext());
  WalkResult decomposed = function.walk(
      [&](Operation *op) -> WalkResult { return decompose(rewriter, op); });
  if (decomposed.wasInterrupted())
    return failure();

  RewritePatternSet patterns(function.getContext());
  linalg::populateElementwiseToLinalgConversionPatterns(patterns);
  walkAndApplyPatterns(function, std::move(patterns));

  function.walk([&](linalg::LinalgOp op) {
    rewriter.setInsertionPoint(op);
    assertSizesAgree(rewriter, op);
    if (!isa<linalg::FillOp, linalg::GenericOp>(op))
      (void)linalg::generalizeNamedOp(rewriter, op);
  });
  return success();
}
