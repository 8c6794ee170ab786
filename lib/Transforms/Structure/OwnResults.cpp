#include "lib/Transforms/Structure/OwnResults.h"

#include "lib/Analysis/Buffers.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace multiramp;

static Value skipCasts(Value array) {
  while (auto cast = array.getDefiningOp<memref::CastOp>())
    array = cast.getSource();
  return array;
}

memref::AllocOp multiramp::findResultAllocation(OpOperand &returned) {
  Operation *exit = returned.getOwner();
  Value array = skipCasts(returned.get());
  auto alloc = array.getDefiningOp<memref::AllocOp>();
  if (!alloc || alloc->getBlock() != exit->getBlock() ||
      !alloc.getType().getLayout().isIdentity() ||
      alloc.getType().getMemorySpace() ||
      llvm::any_of(alloc->getUsers(), llvm::IsaPred<memref::DeallocOp>))
    return nullptr;
  ValueRange earlier =
      exit->getOperands().take_front(returned.getOperandNumber());
  return llvm::is_contained(llvm::map_range(earlier, skipCasts), array)
             ? nullptr
             : alloc;
}

static Value copyToNewArray(Operation *exit, Value array) {
  ImplicitLocOpBuilder b(exit->getLoc(), exit);
  SmallVector<OpFoldResult> sizes = memref::getMixedSizes(b, b.getLoc(), array);
  auto type = cast<MemRefType>(array.getType());
  SmallVector<Value> dynamicSizes;
  for (auto [dim, size] : llvm::enumerate(sizes))
    if (type.isDynamicDim(dim))
      dynamicSizes.push_back(
          getValueOrCreateConstantIndexOp(b, b.getLoc(), size));
  Value copy = memref::AllocOp::create(
      b, MemRefType::get(type.getShape(), type.getElementType()), dynamicSizes);
  memref::CopyOp::create(b, array, copy);
  return copy;
}

static LogicalResult ownResultsOf(func::FuncOp function) {
  Operation *exit = function.front().getTerminator();
  for (OpOperand &returned : exit->getOpOperands()) {
    if (!isa<MemRefType>(returned.get().getType()))
      continue;
    if (underlyingBuffer(returned.get()).getDefiningOp<memref::AllocaOp>())
      return exit->emitOpError("returns a memref.alloca, whose life has ended; "
                               "use memref.alloc");
    memref::AllocOp alloc = findResultAllocation(returned);
    returned.set(alloc ? alloc.getResult()
                       : copyToNewArray(exit, returned.get()));
  }
  function.setType(FunctionType::get(function.getContext(),
                                     function.getArgumentTypes(),
                                     exit->getOperandTypes()));
  return success();
}

LogicalResult multiramp::ownResults(Operation *root) {
  WalkResult walked =
      root->walk<WalkOrder::PreOrder>([&](func::FuncOp function) {
        bool givesArrays =
            function.isPublic() && function.getBody().hasOneBlock() &&
            llvm::any_of(function.getResultTypes(), llvm::IsaPred<MemRefType>);
        return givesArrays && failed(ownResultsOf(function))
                   ? WalkResult::interrupt()
                   : WalkResult::skip();
      });
  return failure(walked.wasInterrupted());
}
