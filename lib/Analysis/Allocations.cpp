#include "lib/Analysis/Allocations.h"

#include "lib/Analysis/MemoryAccess.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Walks.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;

static constexpr int64_t maxPrivateBytes = 1024;

static MemRefType typeOf(Operation *allocation) {
  return cast<MemRefType>(allocation->getResult(0).getType());
}

bool multiramp::outlivesBlock(Value buffer) {
  return llvm::any_of(buffer.getUsers(), [](Operation *user) {
    return user->hasTrait<OpTrait::IsTerminator>() ||
           llvm::any_of(user->getResults(), [](Value result) {
             return isa<MemRefType>(result.getType()) && outlivesBlock(result);
           });
  });
}

bool multiramp::isSmallAllocation(Operation *allocation) {
  MemRefType type = typeOf(allocation);
  return allocation->getNumOperands() == 0 &&
         type.getNumElements() <= maxPrivateBytes / elementByteSize(type);
}

static bool allAllocations(Operation *op, function_ref<bool(Operation *)> fit) {
  return !contains(op, [&](Operation *nested) {
    return isAllocation(nested) &&
           (!fit(nested) || outlivesBlock(nested->getResult(0)));
  });
}

bool multiramp::isAllocation(Operation *op) {
  return isa<memref::AllocOp, memref::AllocaOp>(op);
}

bool multiramp::allocatesOnlyPrivately(Operation *op) {
  return allAllocations(op, isSmallAllocation);
}

bool multiramp::fitsInKernel(Operation *loop) {
  return !containsOp<gpu::LaunchFuncOp>(loop) &&
         allAllocations(loop, [&](Operation *allocation) {
           return isSmallAllocation(allocation) ||
                  (typeOf(allocation).getLayout().isIdentity() &&
                   llvm::all_of(allocation->getOperands(), [&](Value v) {
                     return !isDefinedInside(v, loop);
                   }));
         });
}
