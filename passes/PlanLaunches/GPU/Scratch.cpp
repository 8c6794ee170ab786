#include "passes/PlanLaunches/GPU/Scratch.h"

#include "lib/Analysis/Allocations.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Schedule.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

void plan::prepareAllocations(Operation *op) {
  op->walk([](memref::DeallocOp dealloc) { dealloc.erase(); });
  op->walk([](memref::AllocOp alloc) {
    IRRewriter(alloc).replaceOpWithNewOp<memref::AllocaOp>(
        alloc, alloc.getType(), alloc.getDynamicSizes(),
        alloc.getSymbolOperands());
  });
}

Scratch::Scratch(ImplicitLocOpBuilder &b, const Band &loops) : b(b) {
  Operation *innermost = loops.back();
  prepareAllocations(innermost);
  innermost->walk([&](memref::AllocaOp allocation) {
    if (isSmallAllocation(allocation))
      return;
    sliceBytes = sliceBytes + countSliceBytes(b, allocation);
    for (Operation *inner = allocation; inner != innermost;
         inner = inner->getParentOp())
      if (wantsLanes(inner))
        declineRequest(inner, RemarkTag::UnsupportedOp,
                       "each iteration allocates a large buffer");
    for (Operation *loop : loops) {
      Schedule schedule = Schedule::of(loop);
      schedule.grain = 1;
      schedule.attachTo(loop);
    }
  });
}

Index plan::countSliceBytes(ImplicitLocOpBuilder &b, Operation *allocation) {
  constexpr int64_t alignment = 16;
  MemRefType type = cast<MemRefType>(allocation->getResult(0).getType());
  Index bytes = elementByteSize(type);
  for (int64_t size : type.getShape())
    if (ShapedType::isStatic(size))
      bytes = bytes * size;
  for (Value size : allocation->getOperands())
    bytes = bytes * max(Index(b, size), 0);
  return max(ceilDiv(bytes, alignment), 1) * alignment;
}

Value plan::createSlice(ImplicitLocOpBuilder &b, Value buffer,
                        const Index &offset, Operation *allocation) {
  auto type = cast<MemRefType>(allocation->getResult(0).getType());
  Value slice = memref::ViewOp::create(
      b, MemRefType::get(type.getShape(), type.getElementType()), buffer,
      offset.getValue(b), allocation->getOperands());
  return type.getMemorySpace()
             ? memref::MemorySpaceCastOp::create(b, type, slice)
             : slice;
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
    if (!isSmallAllocation(allocation))
      allocations.push_back(allocation);
  });
  b.setInsertionPointAfterValue(item.getValue(b));
  Index offset = item * sliceBytes;
  for (memref::AllocaOp allocation : allocations) {
    allocation.replaceAllUsesWith(createSlice(b, buffer, offset, allocation));
    offset = offset + countSliceBytes(b, allocation);
  }
  for (memref::AllocaOp allocation : allocations)
    allocation.erase();
}

void Scratch::free() const {
  if (buffer)
    memref::DeallocOp::create(b, buffer);
}
