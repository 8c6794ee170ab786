#include "passes/PlanLaunches/Common/Outline.h"

#include "lib/Analysis/Buffers.h"
#include "lib/Analysis/MemoryAccess.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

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

  ValueList close() {
    SmallVector<OpOperand *> uses;
    function.walk([&](Operation *op) {
      for (OpOperand &operand : op->getOpOperands())
        if (!isDefinedInside(operand.get(), function))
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

  /// Keeps its own stack: a chain of ops can be as long as the program.
  Value bringIn(Value wanted) {
    ValueList pending = {wanted};
    while (!pending.empty()) {
      Value value = pending.back();
      Operation *op = value.getDefiningOp();
      if (inside.contains(value)) {
        pending.pop_back();
      } else if (isa<VectorType>(value.getType()) && !(op && isCopied(op))) {
        captureLanes(value);
      } else if (!op || !isCopied(op)) {
        capture(value);
      } else if (auto missing = llvm::find_if_not(
                     op->getOperands(),
                     [&](Value operand) { return inside.contains(operand); });
                 missing != op->operand_end()) {
        pending.push_back(*missing);
      } else {
        builder.clone(*op, inside);
      }
    }
    return inside.lookup(wanted);
  }

  void capture(Value value) {
    inside.map(value, function.front().insertArgument(
                          captures.size(), value.getType(), value.getLoc()));
    captures.push_back(value);
  }

  /// An argument block holds only scalars and buffers.
  void captureLanes(Value vector) {
    OpBuilder outside(function.getContext());
    outside.setInsertionPointAfterValue(vector);
    ValueList lanes;
    for (Value lane :
         vector::ToElementsOp::create(outside, vector.getLoc(), vector)
             .getElements())
      lanes.push_back(bringIn(lane));
    inside.map(vector, vector::FromElementsOp::create(builder, vector.getLoc(),
                                                      vector.getType(), lanes));
  }

  FunctionOpInterface function;
  function_ref<bool(Operation *)> isRecomputed;
  OpBuilder builder;
  IRMapping inside;
  ValueList captures;
};
} // namespace

static void markDistinctBuffers(FunctionOpInterface function,
                                ValueRange captures) {
  ValueList buffers;
  function.walk([&](memref::GetGlobalOp global) { buffers.push_back(global); });
  llvm::copy_if(captures, std::back_inserter(buffers),
                [](Value v) { return isa<MemRefType>(v.getType()); });
  for (auto [k, capture] : llvm::enumerate(captures)) {
    auto overlaps = [&](Value other) {
      return other != capture && mayOverlap(capture, other);
    };
    if (isa<MemRefType>(capture.getType()) && llvm::none_of(buffers, overlaps))
      function.setArgAttr(k, "llvm.noalias",
                          UnitAttr::get(function.getContext()));
  }
}

ValueList plan::captureValues(FunctionOpInterface function,
                              function_ref<bool(Operation *)> isRecomputed) {
  ValueList captures = Closure(function, isRecomputed).close();
  SmallVector<Type> inputs(ValueRange(captures).getTypes());
  llvm::append_range(inputs, function.getArgumentTypes());
  function.setType(FunctionType::get(function.getContext(), inputs, {}));
  markDistinctBuffers(function, captures);
  return captures;
}
