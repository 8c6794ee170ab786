// In `[channel, row, column]` order the lanes of a convolution lie along a row.
// Rows are short in deep layers, and a stride makes their loads sparse. With
// the channels last, a register tile is some pixels by some channels at every
// size and stride, as in a matrix product.
//
// The op is given the new layout, and a transpose restores the old one:
//
//   y[f, i, j] += x[c, i + p, j + q] * w[f, c, p, q]
//     ->  t[i, j, f] += x[c, i + p, j + q] * w[f, c, p, q]
//         y = transpose(t)
//
// A user of `y` then reads `t` instead and, if it keeps the channels, takes the
// layout too. So most transposes end up unused.

#include "passes/Import/Tensors/Tensors.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace multiramp;

/// Fewer channels would leave most of a register empty.
static constexpr int64_t leastChannels = 8;

using Permutation = SmallVector<int64_t>;

static Permutation moveLast(int64_t rank, int64_t side) {
  Permutation order = llvm::to_vector(llvm::seq(rank));
  std::rotate(&order[side], &order[side] + 1, order.end());
  return order;
}

static AffineMap permuteResults(AffineMap map, const Permutation &order) {
  return AffineMap::get(map.getNumDims(), map.getNumSymbols(),
                        applyPermutation(map.getResults(), order),
                        map.getContext());
}

/// Its dimension `k` is dimension `order[k]` of `tensor`.
static Value transpose(OpBuilder &b, Location loc, Value tensor,
                       const Permutation &order) {
  Value empty = tensor::EmptyOp::create(
      b, loc, applyPermutation(tensor::getMixedSizes(b, loc, tensor), order),
      getElementTypeOrSelf(tensor));
  if (tensor.getDefiningOp<tensor::EmptyOp>())
    return empty;
  if (auto fill = tensor.getDefiningOp<linalg::FillOp>())
    return linalg::FillOp::create(b, loc, fill.value(), empty).getResult(0);
  AffineMap identity = b.getMultiDimIdentityMap(order.size());
  AffineMap source = permuteResults(identity, invertPermutationVector(order));
  return linalg::GenericOp::create(
             b, loc, empty.getType(), tensor, empty, {source, identity},
             SmallVector(order.size(), utils::IteratorType::parallel),
             [](OpBuilder &body, Location at, ValueRange elements) {
               linalg::YieldOp::create(body, at, elements.front());
             })
      .getResult(0);
}

/// The loop over the output channels, if `op` is a convolution.
static AffineExpr findOutputChannel(linalg::GenericOp op) {
  FailureOr<linalg::ConvolutionDimensions> loops =
      linalg::inferConvolutionDims(op);
  if (failed(loops) || op.getNumReductionLoops() == 0)
    return nullptr;
  AffineMap image = op.getIndexingMapsArray().front();
  if (image.isProjectedPermutation() || loops->outputChannel.empty())
    return nullptr;
  return getAffineDimExpr(loops->outputChannel.back(), op.getContext());
}

/// The one loop that moves through `operand` and the result, and through no
/// other input.
static AffineExpr findOwnLoop(linalg::GenericOp op, OpOperand *operand) {
  AffineExpr own;
  for (AffineExpr subscript : op.getMatchingIndexingMap(operand).getResults()) {
    auto loop = dyn_cast<AffineDimExpr>(subscript);
    auto moves = [&](OpOperand *other) {
      return other != operand &&
             op.getMatchingIndexingMap(other).isFunctionOfDim(
                 loop.getPosition());
    };
    if (loop && moves(op.getDpsInitOperand(0)) &&
        llvm::none_of(op.getDpsInputOperands(), moves))
      own = loop;
  }
  return own;
}

namespace {
class LayoutChooser {
public:
  explicit LayoutChooser(MLIRContext *context) : b(context) {}

  void visit(linalg::GenericOp op) {
    if (op->getNumResults() != 1 || op.getNumDpsInits() != 1)
      return;
    AffineExpr channel = chooseChannel(op);
    SmallVector<AffineMap> maps = op.getIndexingMapsArray();
    for (OpOperand *input : op.getDpsInputOperands()) {
      auto found = stored.find(input->get());
      if (found == stored.end())
        continue;
      AffineMap &map = maps[input->getOperandNumber()];
      map = permuteResults(map, found->second.order);
      input->set(found->second.tensor);
    }
    OpOperand *output = op.getDpsInitOperand(0);
    ArrayRef<int64_t> shape = op.getShape(output);
    int64_t rank = std::ssize(shape);
    std::optional<unsigned> side =
        channel ? maps.back().getResultPosition(channel) : std::nullopt;
    if (side && *side + 1 < rank &&
        (ShapedType::isDynamic(shape[*side]) ||
         shape[*side] >= leastChannels)) {
      Permutation order = moveLast(rank, *side);
      b.setInsertionPoint(op);
      output->set(transpose(b, op.getLoc(), output->get(), order));
      maps.back() = permuteResults(maps.back(), order);
      storePermuted(op->getResult(0), order);
    }
    op.setIndexingMapsAttr(b.getAffineMapArrayAttr(maps));
  }

  void visit(tensor::PadOp pad) {
    auto found = stored.find(pad.getSource());
    Value border = pad.getConstantPaddingValue();
    if (found == stored.end() || !border ||
        border.getParentBlock() == pad.getBody())
      return;
    auto [source, order] = found->second;
    b.setInsertionPoint(pad);
    RankedTensorType type = pad.getType();
    Value padded = tensor::PadOp::create(
        b, pad.getLoc(), type.clone(applyPermutation(type.getShape(), order)),
        source, applyPermutation(pad.getMixedLowPad(), order),
        applyPermutation(pad.getMixedHighPad(), order), border);
    Value restored =
        transpose(b, pad.getLoc(), padded, invertPermutationVector(order));
    pad.replaceAllUsesWith(restored);
    stored[restored] = {padded, order};
  }

private:
  /// The loop that should move through the last dimension of the result.
  AffineExpr chooseChannel(linalg::GenericOp op) const {
    if (AffineExpr channel = findOutputChannel(op))
      return channel;
    for (OpOperand *input : op.getDpsInputOperands()) {
      auto found = stored.find(input->get());
      if (found == stored.end())
        continue;
      AffineExpr channel = op.getMatchingIndexingMap(input).getResult(
          found->second.order.back());
      if (op.getIndexingMapsArray().back().getResultPosition(channel))
        return channel;
      // A convolution with a window of one pixel sums over the channels.
      if (op.getNumDpsInputs() == 2)
        return findOwnLoop(
            op, op.getDpsInputOperand(1 - input->getOperandNumber()));
    }
    return nullptr;
  }

  /// `result` now has its dimensions in `order`.
  void storePermuted(Value result, const Permutation &order) {
    auto uses = llvm::to_vector(llvm::make_pointer_range(result.getUses()));
    auto type = cast<RankedTensorType>(result.getType());
    result.setType(type.clone(applyPermutation(type.getShape(), order)));
    b.setInsertionPointAfterValue(result);
    Value restored =
        transpose(b, result.getLoc(), result, invertPermutationVector(order));
    for (OpOperand *use : uses)
      use->set(restored);
    stored[restored] = {result, order};
  }

  struct PermutedTensor {
    Value tensor;
    Permutation order;
  };

  OpBuilder b;
  /// By the transpose that restores the layout.
  DenseMap<Value, PermutedTensor> stored;
};
} // namespace

void importing::moveChannelsLast(func::FuncOp function) {
  SmallVector<Operation *> ops;
  function.walk([&](Operation *op) {
    if (isa<linalg::GenericOp, tensor::PadOp>(op))
      ops.push_back(op);
  });
  LayoutChooser chooser(function.getContext());
  for (Operation *op : ops) {
    if (auto pad = dyn_cast<tensor::PadOp>(op))
      chooser.visit(pad);
    else
      chooser.visit(cast<linalg::GenericOp>(op));
  }
  // An unused transpose would count as a second user, and prevent fusion.
  applyTensorPatterns(function, RewritePatternSet(function.getContext()));
}
