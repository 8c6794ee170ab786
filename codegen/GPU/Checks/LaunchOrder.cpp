#include "codegen/GPU/Checks/LaunchOrder.h"

#include "lib/IR/Walks.h"
#include "multiramp/IR/LaunchOps.h"

using namespace mlir;
using namespace multiramp;

LaunchOrder::LaunchOrder(Operation *host) {
  SymbolTableCollection symbols;
  int64_t position = 0;
  for (Operation *step : findOutermost(
           host, llvm::IsaPred<gpu::LaunchFuncOp, LoopLikeOpInterface>)) {
    int64_t first = ++position;
    position += isa<LoopLikeOpInterface>(step);
    step->walk([&](gpu::LaunchFuncOp launch) {
      LaunchSpan &span =
          spans[symbols.lookupNearestSymbolFrom(launch, launch.getKernel())];
      span = {std::min(span.first, first), position};
    });
  }
}

DenseSet<Operation *>
LaunchOrder::findFollowersOfChecks(ArrayRef<gpu::GPUFuncOp> kernels) const {
  int64_t firstCheck = INT64_MAX;
  for (gpu::GPUFuncOp kernel : kernels)
    if (containsOp<CheckOp>(kernel))
      firstCheck = std::min(firstCheck, spans.lookup(kernel).first);
  DenseSet<Operation *> followers;
  for (gpu::GPUFuncOp kernel : kernels)
    if (spans.lookup(kernel).last > firstCheck)
      followers.insert(kernel);
  return followers;
}
