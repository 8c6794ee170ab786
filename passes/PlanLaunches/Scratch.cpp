#include "passes/PlanLaunches/Scratch.h"

#include "lib/Analysis/MemoryAccess.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Requests.h"
#include "passes/PlanLaunches/Launch.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

static constexpr int64_t maxPrivateBytes = 1024;
static constexpr int64_t usualScratchBytes = int64_t{64} << 20;

static MemRefType typeOf(Operation *allocation) {
  return cast<MemRefType>(allocation->getResult(0).getType());
}

bool plan::outlivesBlock(Value buffer) {
  return llvm::any_of(buffer.getUsers(), [](Operation *user) {
    return user->hasTrait<OpTrait::IsTerminator>() ||
           llvm::any_of(user->getResults(), [](Value result) {
             return isa<MemRefType>(result.getType()) && outlivesBlock(result);
           });
  });
}

static bool isSmall(Operation *allocation) {
  MemRefType type = typeOf(allocation);
  return allocation->getNumOperands() == 0 &&
         type.getNumElements() <= maxPrivateBytes / elementByteSize(type);
}

static bool allAllocations(Operation *op, function_ref<bool(Operation *)> fit) {
  auto visit = [&](Operation *nested) {
    return !isAllocation(nested) ||
                   (fit(nested) && !outlivesBlock(nested->getResult(0)))
               ? WalkResult::advance()
               : WalkResult::interrupt();
  };
  return !op->walk(visit).wasInterrupted();
}

bool plan::isAllocation(Operation *op) {
  return isa<memref::AllocOp, memref::AllocaOp>(op);
}

bool plan::allocatesOnlyPrivately(Operation *op) {
  return allAllocations(op, isSmall);
}

bool plan::allocatesUniformly(Operation *loop) {
  return allAllocations(loop, [&](Operation *allocation) {
    return isSmall(allocation) ||
           (typeOf(allocation).getLayout().isIdentity() &&
            llvm::all_of(allocation->getOperands(),
                         [&](Value v) { return !isDefinedInside(v, loop); }));
  });
}

void plan::prepareAllocations(Operation *op) {
  op->walk([](memref::DeallocOp dealloc) { dealloc.erase(); });
  op->walk([](memref::AllocOp alloc) {
    IRRewriter(alloc).replaceOpWithNewOp<memref::AllocaOp>(
        alloc, alloc.getType(), alloc.getDynamicSizes(),
        alloc.getSymbolOperands());
  });
}

Scratch::Scratch(ImplicitLocOpBuilder &b, scf::ParallelOp loop) : b(b) {
  prepareAllocations(loop);
  loop.walk([&](memref::AllocaOp allocation) {
    if (isSmall(allocation))
      return;
    sliceBytes = sliceBytes + bytesOf(allocation);
    for (Operation *inner = allocation; inner != loop;
         inner = inner->getParentOp())
      declineRequest(inner, RemarkTag::UnsupportedOp,
                     "each iteration allocates a large buffer");
    if (hasRequest(loop))
      setRequest(loop, SmallVector<int64_t>(loop.getNumLoops(), 1));
  });
}

Index Scratch::bytesOf(Operation *allocation) const {
  constexpr int64_t alignment = 16;
  MemRefType type = typeOf(allocation);
  Index bytes = elementByteSize(type);
  for (int64_t size : type.getShape())
    if (ShapedType::isStatic(size))
      bytes = bytes * size;
  for (Value size : allocation->getOperands())
    bytes = bytes * max(Index(b, size), 0);
  return max(ceilDiv(bytes, alignment), 1) * alignment;
}

Index Scratch::limitGroups(const Index &groups, int64_t groupSize) const {
  if (sliceBytes.is(0))
    return groups;
  return min(groups, ceilDiv(usualScratchBytes / groupSize, sliceBytes));
}

void Scratch::allocate(const Index &items) {
  if (sliceBytes.is(0))
    return;
  auto type = MemRefType::get({ShapedType::kDynamic}, b.getI8Type());
  buffer = memref::AllocOp::create(b, type, (items * sliceBytes).getValue(b));
}

void Scratch::assignSlices(Operation *kernel, const Index &item) const {
  if (!buffer)
    return;
  OpBuilder::InsertionGuard guard(b);
  SmallVector<memref::AllocaOp> allocations;
  kernel->walk([&](memref::AllocaOp allocation) {
    if (!isSmall(allocation))
      allocations.push_back(allocation);
  });
  b.setInsertionPointAfterValue(item.getValue(b));
  Index offset = item * sliceBytes;
  for (memref::AllocaOp allocation : allocations) {
    MemRefType type = allocation.getType();
    Value slice = memref::ViewOp::create(
        b, MemRefType::get(type.getShape(), type.getElementType()), buffer,
        offset.getValue(b), allocation.getOperands());
    if (type.getMemorySpace())
      slice = memref::MemorySpaceCastOp::create(b, type, slice);
    allocation.replaceAllUsesWith(slice);
    offset = offset + bytesOf(allocation);
  }
  for (memref::AllocaOp allocation : allocations)
    allocation.erase();
}

void Scratch::free() const {
  if (buffer)
    memref::DeallocOp::create(b, buffer);
}
