#include "codegen/CPU/Lower/Lower.h"

#include "lib/IR/Elements.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::cpu;

namespace {

/// What one function may keep on the stack of a thread or a fiber.
constexpr uint64_t stackBudget = uint64_t{64} << 10;

/// Saturates, as it does for a dynamic size.
uint64_t getStaticBytes(MemRefType type) {
  uint64_t bytes = elementByteSize(type);
  for (int64_t size : type.getShape())
    bytes = llvm::SaturatingMultiply<uint64_t>(bytes, size);
  return type.hasStaticShape() ? bytes : UINT64_MAX;
}

/// Negative if a size is, or if the product overflows.
Value computeBytes(OpBuilder &b, Location loc, MemRefType type,
                   ValueRange dynamicSizes) {
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(b, loc, value);
  };
  Value bytes = constant(elementByteSize(type));
  auto nextDynamic = dynamicSizes.begin();
  for (int64_t size : type.getShape()) {
    auto product = arith::MulUIExtendedOp::create(
        b, loc, bytes,
        ShapedType::isDynamic(size) ? *nextDynamic++ : constant(size));
    Value fits = arith::CmpIOp::create(b, loc, arith::CmpIPredicate::eq,
                                       product.getHigh(), constant(0));
    bytes =
        arith::SelectOp::create(b, loc, fits, product.getLow(), constant(-1));
  }
  return bytes;
}

void release(OpBuilder &b, Location loc, Value buffer, Value frame) {
  Value address =
      memref::ExtractAlignedPointerAsIndexOp::create(b, loc, buffer);
  createCall(b, loc, releaseName, {frame, address});
}

template <typename AllocationOp>
FailureOr<Value> moveToHeap(AllocationOp op, Value frame) {
  MemRefType type = op.getType();
  if (!frame)
    return op.emitOpError() << "needs the heap, which a kernel does not have: "
                               "its arrays are static, and at most "
                            << stackBudget << " bytes in all";
  if (!type.getLayout().isIdentity())
    return op.emitOpError() << "is supported only with the identity layout";

  OpBuilder b(op);
  Location loc = op.getLoc();
  auto rawType = MemRefType::get({ShapedType::kDynamic}, b.getI8Type());
  Value bytes = computeBytes(b, loc, type, op.getDynamicSizes());
  Value raw =
      createCall(b, loc, allocateName, {frame, bytes}, rawType).getResult(0);
  createCall(b, loc, exitIfFailedName, frame);
  Value buffer = memref::ViewOp::create(
      b, loc, MemRefType::get(type.getShape(), type.getElementType()), raw,
      arith::ConstantIndexOp::create(b, loc, 0), op.getDynamicSizes());
  if (buffer.getType() != type)
    buffer = memref::MemorySpaceCastOp::create(b, loc, type, buffer);
  op.replaceAllUsesWith(buffer);
  op.erase();
  return buffer;
}

/// Releases an array that was on the stack at the end of its block. One that
/// may leave the block stays until the function returns.
void releaseAtEndOfBlock(Value buffer, Value frame) {
  Operation *terminator = buffer.getParentBlock()->getTerminator();
  if (llvm::any_of(terminator->getOperandTypes(), llvm::IsaPred<MemRefType>))
    return;
  OpBuilder b(terminator);
  release(b, buffer.getLoc(), buffer, frame);
}

} // namespace

FailureOr<bool> cpu::lowerAllocations(FunctionOpInterface function,
                                      Value frame) {
  bool usesHeap = false;
  uint64_t stackLeft = stackBudget;
  WalkResult result = function->walk([&](Operation *op) -> WalkResult {
    if (auto alloc = dyn_cast<memref::AllocOp>(op)) {
      usesHeap = true;
      return LogicalResult(moveToHeap(alloc, frame));
    }
    if (auto dealloc = dyn_cast<memref::DeallocOp>(op)) {
      OpBuilder b(op);
      if (frame)
        release(b, op->getLoc(), dealloc.getMemref(), frame);
      op->erase();
    } else if (auto alloca = dyn_cast<memref::AllocaOp>(op)) {
      if (uint64_t bytes = getStaticBytes(alloca.getType());
          bytes <= stackLeft) {
        stackLeft -= bytes;
        return success();
      }
      usesHeap = true;
      FailureOr<Value> buffer = moveToHeap(alloca, frame);
      if (failed(buffer))
        return failure();
      releaseAtEndOfBlock(*buffer, frame);
    }
    return success();
  });
  if (result.wasInterrupted())
    return failure();
  return usesHeap;
}
