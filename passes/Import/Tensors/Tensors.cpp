#include "passes/Import/Tensors/Tensors.h"

#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::importing;

static bool hasTensors(func::FuncOp function) {
  auto visit = [](Operation *op) {
    return llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return function.walk(visit).wasInterrupted();
}

LogicalResult importing::convertTensors(ModuleOp module,
                                        const ImportPassOptions &options) {
  for (auto function : module.getOps<func::FuncOp>()) {
    if (failed(generalize(function)))
      return failure();
    if (options.asWritten || !hasTensors(function))
      continue;
    simplifyTensorOps(function);
    foldWeights(function, /*movesToo=*/false);
    moveChannelsLast(function);
    fuseTensorOps(function);
    foldWeights(function, /*movesToo=*/true);
  }
  if (failed(bufferize(module, options.asWritten)))
    return failure();
  return convertToLoops(module, options.reassociate && !options.asWritten);
}
