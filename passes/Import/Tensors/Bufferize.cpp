#include "passes/Import/Tensors/Tensors.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Linalg/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Linalg/Transforms/SubsetInsertionOpInterfaceImpl.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MLProgram/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/SCF/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/IR/TensorInferTypeOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/IR/ValueBoundsOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/Transforms/SubsetInsertionOpInterfaceImpl.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace mlir;
using namespace multiramp;

void importing::addTensorDialects(DialectRegistry &registry) {
  registry.insert<affine::AffineDialect, bufferization::BufferizationDialect,
                  linalg::LinalgDialect, tensor::TensorDialect>();
  arith::registerBufferizableOpInterfaceExternalModels(registry);
  linalg::registerBufferizableOpInterfaceExternalModels(registry);
  linalg::registerSubsetOpInterfaceExternalModels(registry);
  ml_program::registerBufferizableOpInterfaceExternalModels(registry);
  scf::registerBufferizableOpInterfaceExternalModels(registry);
  tensor::registerBufferizableOpInterfaceExternalModels(registry);
  tensor::registerInferTypeOpInterfaceExternalModels(registry);
  tensor::registerValueBoundsOpInterfaceExternalModels(registry);
}

/// Any type but a ranked tensor stays.
static Type toBufferType(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor ? MemRefType::get(tensor.getShape(), tensor.getElementType())
                : type;
}

static void convertSignature(func::FuncOp function) {
  auto b = OpBuilder::atBlockBegin(&function.front());
  for (BlockArgument parameter : function.getArguments()) {
    Type tensor = parameter.getType();
    if (!isa<RankedTensorType>(tensor))
      continue;
    parameter.setType(toBufferType(tensor));
    auto contents = bufferization::ToTensorOp::create(
        b, parameter.getLoc(), tensor, parameter, /*restrict=*/true,
        /*writable=*/false);
    parameter.replaceAllUsesExcept(contents, contents);
    // A tensor is a value, which no store to another argument may change.
    function.setArgAttr(parameter.getArgNumber(), "llvm.noalias",
                        b.getUnitAttr());
  }
  Operation *end = function.front().getTerminator();
  b.setInsertionPoint(end);
  for (OpOperand &result : end->getOpOperands())
    if (Type type = result.get().getType(); isa<RankedTensorType>(type))
      result.set(bufferization::ToBufferOp::create(
          b, end->getLoc(), toBufferType(type), result.get(),
          /*read_only=*/true));
  function.setFunctionType(b.getFunctionType(
      function.front().getArgumentTypes(), end->getOperandTypes()));
}

/// Exporters share one empty or filled tensor among all ops of its shape. With
/// one each, no buffer is copied or written twice, so the scheduler can fuse.
static void unshareDestination(OpBuilder &b, OpOperand &destination) {
  Operation *origin = destination.get().getDefiningOp();
  auto nest = dyn_cast_if_present<linalg::LinalgOp>(origin);
  bool isCheap = nest && origin->getNumResults() == 1 &&
                 nest.hasPureTensorSemantics() &&
                 llvm::hasSingleElement(*nest.getBlock()) &&
                 nest.getDpsInits()[0].getDefiningOp<tensor::EmptyOp>();
  if (!isCheap && !isa_and_present<tensor::EmptyOp>(origin))
    return;
  // A slice that is put back where it came from needs no copy.
  if (isa<tensor::InsertSliceOp>(destination.getOwner()) &&
      llvm::any_of(origin->getUsers(), llvm::IsaPred<tensor::ExtractSliceOp>))
    return;
  b.setInsertionPoint(destination.getOwner());
  Operation *own = b.clone(*origin);
  destination.set(own->getResult(0));
  if (origin->use_empty())
    origin->erase();
  if (isCheap)
    unshareDestination(b, *cast<linalg::LinalgOp>(own).getDpsInitOperand(0));
}

/// Whether `tensor` is `origin`, updated in place.
static bool updates(Value tensor, Value origin) {
  while (tensor != origin) {
    auto result = dyn_cast<OpResult>(tensor);
    Operation *op = result ? result.getOwner() : nullptr;
    if (auto loop = dyn_cast_if_present<scf::ForOp>(op))
      tensor = loop.getTiedLoopInit(result)->get();
    else if (auto update = dyn_cast_if_present<DestinationStyleOpInterface>(op))
      tensor = update.getTiedOpOperand(result)->get();
    else
      return false;
  }
  return true;
}

/// A loop that passed a new buffer to each iteration would keep them all until
/// the call ends.
static void carryInPlace(scf::ForOp loop) {
  OpBuilder b(loop.getBody()->getTerminator());
  for (BlockArgument carried : loop.getRegionIterArgs()) {
    auto type = dyn_cast<RankedTensorType>(carried.getType());
    OpOperand *next = loop.getTiedLoopYieldedValue(carried);
    if (type && type.hasStaticShape() && !updates(next->get(), carried))
      next->set(linalg::CopyOp::create(b, loop.getLoc(), next->get(), carried)
                    .getResult(0));
  }
}

/// Lets the op that computes the source of `pad` store into the padded tensor.
static void padInPlace(tensor::PadOp pad) {
  auto source = dyn_cast<OpResult>(pad.getSource());
  auto producer = pad.getSource().getDefiningOp<linalg::GenericOp>();
  Value border = pad.getConstantPaddingValue();
  std::optional<SmallVector<int64_t>> low =
      getConstantIntValues(pad.getMixedLowPad());
  if (!producer || producer->getBlock() != pad->getBlock() || !border ||
      !matchPattern(border, m_Constant()) || !low ||
      !pad.getType().hasStaticShape() || !pad.getSourceType().hasStaticShape())
    return;
  OpOperand *destination = producer.getTiedOpOperand(source);
  if (!destination->get().getDefiningOp<tensor::EmptyOp>())
    return;

  // The fill must not part the producer from a sum that it finishes.
  Operation *first = nullptr;
  for (Value input : producer.getInputs())
    if (auto sum = input.getDefiningOp<linalg::GenericOp>();
        sum && sum.getNumReductionLoops() > 0 &&
        sum->getBlock() == pad->getBlock() &&
        (!first || first->isBeforeInBlock(sum)))
      first = sum;
  ImplicitLocOpBuilder b(pad.getLoc(), first ? first : producer);
  Value empty = tensor::EmptyOp::create(b, pad.getType(), ValueRange());
  border = b.clone(*border.getDefiningOp())->getResult(0);
  Value filled = linalg::FillOp::create(b, border, empty).getResult(0);
  SmallVector<OpFoldResult> offsets =
      getAsIndexOpFoldResult(b.getContext(), *low);
  SmallVector<OpFoldResult> sizes =
      getAsIndexOpFoldResult(b.getContext(), pad.getSourceType().getShape());
  SmallVector<OpFoldResult> steps(sizes.size(), b.getIndexAttr(1));
  destination->set(
      tensor::ExtractSliceOp::create(b, filled, offsets, sizes, steps));
  b.setInsertionPoint(pad);
  pad.replaceAllUsesWith(
      tensor::InsertSliceOp::create(b, source, filled, offsets, sizes, steps)
          .getResult());
  pad.erase();
}

static void prepare(func::FuncOp function, bool asWritten) {
  if (!asWritten)
    function.walk(padInPlace);
  RewritePatternSet patterns(function.getContext());
  linalg::populateDecomposePadPatterns(patterns);
  walkAndApplyPatterns(function, std::move(patterns));
  function.walk(carryInPlace);

  SmallVector<DestinationStyleOpInterface> updates;
  function.walk([&](DestinationStyleOpInterface op) { updates.push_back(op); });
  OpBuilder b(function.getContext());
  // An op is erased only when a later one copies it.
  for (DestinationStyleOpInterface update : updates)
    for (OpOperand &destination : update.getDpsInitsMutable())
      unshareDestination(b, destination);
  convertSignature(function);
}

/// A slice that was computed in place is still copied onto itself.
static void eraseNeedlessCopies(ModuleOp module) {
  IRRewriter rewriter(module.getContext());
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, module);
  module.walk([](linalg::CopyOp copy) {
    if (copy.getInputs().front() == copy.getOutputs().front())
      copy.erase();
  });
  module.walk([](memref::AllocOp buffer) {
    if (buffer->use_empty())
      buffer.erase();
  });
}

LogicalResult importing::bufferize(ModuleOp module, bool asWritten) {
  auto isOnTensors = [](Operation *op) {
    bool uses =
        llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>) ||
        llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
    return uses ? WalkResult::interrupt() : WalkResult::advance();
  };
  for (auto function : module.getOps<func::FuncOp>())
    if (!function.isExternal())
      prepare(function, asWritten);
  if (!module.walk(isOnTensors).wasInterrupted())
    return success();

  bufferization::OneShotBufferizationOptions options;
  options.allowReturnAllocsFromLoops = true;
  // As loops, copies can be fused and have threads.
  options.memCpyFn = [](OpBuilder &b, Location loc, Value from, Value to) {
    linalg::CopyOp::create(b, loc, from, to);
    return success();
  };
  bufferization::BufferizationState state;
  if (failed(bufferization::runOneShotBufferize(module, options, state)))
    return failure();
  eraseNeedlessCopies(module);
  return success();
}
