#include "passes/InsertChecks/Calls/KernelAsLoop.h"

#include "lib/Transforms/ControlFlow.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::checks;

/// The loop has three dimensions of groups, and then three of work-items.
static Value answerQuery(Operation *op, scf::ParallelOp loop) {
  ValueList ids = loop.getInductionVars();
  ValueRange sizes = loop.getUpperBound();
  auto axis = [](auto query) {
    return static_cast<unsigned>(query.getDimension());
  };
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](gpu::BlockIdOp id) { return ids[axis(id)]; })
      .Case([&](gpu::ThreadIdOp id) { return ids[3 + axis(id)]; })
      .Case([&](gpu::GridDimOp count) { return sizes[axis(count)]; })
      .Case([&](gpu::BlockDimOp size) { return sizes[3 + axis(size)]; })
      .Case([&](gpu::GlobalIdOp id) {
        ImplicitLocOpBuilder b(op->getLoc(), op);
        unsigned k = axis(id);
        return arith::AddIOp::create(
            b, arith::MulIOp::create(b, ids[k], sizes[3 + k]), ids[3 + k]);
      })
      .Default(Value());
}

Operation *checks::createKernelAsLoop(gpu::LaunchFuncOp launch) {
  ImplicitLocOpBuilder b(launch.getLoc(), launch);
  ValueList sizes;
  for (gpu::KernelDim3 three :
       {launch.getGridSizeOperandValues(), launch.getBlockSizeOperandValues()})
    for (Value size : {three.x, three.y, three.z})
      sizes.push_back(getValueOrCreateCastToIndexLike(b, b.getLoc(),
                                                      b.getIndexType(), size));
  ValueList zeros(sizes.size(), arith::ConstantIndexOp::create(b, 0));
  ValueList ones(sizes.size(), arith::ConstantIndexOp::create(b, 1));
  auto loop = scf::ParallelOp::create(b, zeros, sizes, ones);
  auto kernel = SymbolTable::lookupNearestSymbolFrom<gpu::GPUFuncOp>(
      launch, launch.getKernel());
  if (!kernel || !kernel.getBody().hasOneBlock())
    return loop;

  b.setInsertionPointToStart(loop.getBody());
  IRMapping copies;
  copies.map(kernel.getArguments(), launch.getKernelOperands());
  for (Value array :
       kernel.getArguments().drop_front(kernel.getNumArguments())) {
    auto type = cast<MemRefType>(array.getType());
    if (!type.hasStaticShape())
      return loop;
    copies.map(array, memref::AllocaOp::create(b, type));
  }
  for (Operation &op : kernel.front().without_terminator())
    b.clone(op, copies);
  loop.walk([&](Operation *op) {
    if (Value answer = answerQuery(op, loop))
      op->replaceAllUsesWith(ValueRange(answer));
  });
  return loop;
}
