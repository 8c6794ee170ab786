#include "passes/PlanLaunches/Outline.h"

#include "passes/PlanLaunches/Launch.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace multiramp;

static bool isCheapIndexArithmetic(Operation *op) {
  return isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::IndexCastOp,
             arith::IndexCastUIOp>(op) &&
         op->getResult(0).getType().isIndex();
}

namespace {
class Closure {
public:
  Closure(FunctionOpInterface function,
          function_ref<bool(Operation *)> isRecomputed)
      : function(function), isRecomputed(isRecomputed),
        builder(OpBuilder::atBlockBegin(&function.front())) {}

  Values close() {
    SmallVector<OpOperand *> uses;
    function.walk([&](Operation *op) {
      for (OpOperand &operand : op->getOpOperands())
        if (isDefinedOutside(operand.get(), function))
          uses.push_back(&operand);
    });
    // Buffers go first: they decide which sizes need no parameter.
    for (OpOperand *use : uses)
      if (isa<MemRefType>(use->get().getType()))
        bringIn(use->get());
    for (OpOperand *use : uses)
      use->set(bringIn(use->get()));
    return captures;
  }

private:
  bool isCopied(Operation *op) const {
    if (auto dim = dyn_cast<memref::DimOp>(op))
      return inside.contains(dim.getSource());
    return op->hasTrait<OpTrait::ConstantLike>() ||
           isCheapIndexArithmetic(op) || isRecomputed(op);
  }

  Value bringIn(Value value) {
    if (Value known = inside.lookupOrNull(value))
      return known;
    if (Operation *op = value.getDefiningOp(); op && isCopied(op)) {
      for (Value operand : op->getOperands())
        bringIn(operand);
      builder.clone(*op, inside);
    } else {
      inside.map(value, function.front().insertArgument(
                            captures.size(), value.getType(), value.getLoc()));
      captures.push_back(value);
    }
    return inside.lookup(value);
  }

  FunctionOpInterface function;
  function_ref<bool(Operation *)> isRecomputed;
  OpBuilder builder;
  IRMapping inside;
  Values captures;
};

/// The memory that a buffer is a view of.
struct Origin {
  /// Null if it may be any.
  Value root;
  /// No other root overlaps it.
  bool isDistinct = false;
};
} // namespace

static Origin originOf(Value buffer) {
  while (auto view = buffer.getDefiningOp<ViewLikeOpInterface>())
    buffer = view.getViewSource();
  if (buffer.getDefiningOp<memref::AllocOp>() ||
      buffer.getDefiningOp<memref::AllocaOp>())
    return {buffer, true};
  auto argument = dyn_cast<BlockArgument>(buffer);
  auto function = dyn_cast_if_present<FunctionOpInterface>(
      argument ? argument.getOwner()->getParentOp() : nullptr);
  if (!function)
    return {};
  return {buffer, function.getArgAttr(argument.getArgNumber(),
                                      noaliasAttrName) != nullptr};
}

static void markDistinctBuffers(FunctionOpInterface function,
                                ValueRange captures) {
  SmallVector<std::pair<unsigned, Origin>> buffers;
  for (auto [k, capture] : llvm::enumerate(captures))
    if (isa<MemRefType>(capture.getType()))
      buffers.emplace_back(k, originOf(capture));
  for (const auto &[k, origin] : buffers) {
    auto mayOverlap = [&](const auto &other) {
      return other.first != k &&
             (!other.second.root || other.second.root == origin.root);
    };
    if (origin.isDistinct && llvm::none_of(buffers, mayOverlap))
      function.setArgAttr(k, noaliasAttrName,
                          UnitAttr::get(function.getContext()));
  }
}

Values multiramp::captureValues(FunctionOpInterface function,
                                function_ref<bool(Operation *)> isRecomputed) {
  Values captures = Closure(function, isRecomputed).close();
  SmallVector<Type> inputs(ValueRange(captures).getTypes());
  llvm::append_range(inputs, function.getArgumentTypes());
  function.setType(FunctionType::get(function.getContext(), inputs, {}));
  markDistinctBuffers(function, captures);
  return captures;
}
