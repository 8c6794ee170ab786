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

LogicalResult moveToHeap(memref::AllocOp op, Value frame) {
  MemRefType type = op.getType();
  if (!frame)
    return emitError(op.getLoc())
           << "this allocation needs the heap, which a kernel does not have: "
              "its arrays are static, and at most "
           << stackBudget << " bytes in all";
  if (!type.getLayout().isIdentity())
    return emitError(op.getLoc())
           << "an allocation is supported only with the identity layout";

  replaceAllocation(op, frame, [&](OpBuilder &b, Value bytes, Type rawType) {
    return createCall(b, op.getLoc(), allocateName, {frame, bytes}, rawType)
        .getResult(0);
  });
  return success();
}

/// Makes a `memref.alloc` of each `memref.alloca` that the stack has no room
/// for.
void spillStack(FunctionOpInterface function) {
  uint64_t stackLeft = stackBudget;
  function->walk([&](memref::AllocaOp alloca) {
    if (uint64_t bytes = getStaticBytes(alloca.getType()); bytes <= stackLeft) {
      stackLeft -= bytes;
      return;
    }
    IRRewriter b(alloca);
    Value buffer = b.replaceOpWithNewOp<memref::AllocOp>(
        alloca, alloca.getType(), alloca.getDynamicSizes(),
        alloca.getSymbolOperands());
    // One that may leave its block stays until the function returns.
    Operation *terminator = buffer.getParentBlock()->getTerminator();
    b.setInsertionPoint(terminator);
    if (llvm::none_of(terminator->getOperandTypes(), llvm::IsaPred<MemRefType>))
      memref::DeallocOp::create(b, buffer.getLoc(), buffer);
  });
}

} // namespace

void cpu::replaceAllocation(
    memref::AllocOp alloc, Value frame,
    function_ref<Value(OpBuilder &, Value, Type)> allocate) {
  OpBuilder b(alloc);
  Location loc = alloc.getLoc();
  MemRefType type = alloc.getType();
  Value bytes = computeBytes(b, loc, type, alloc.getDynamicSizes());
  Value raw = allocate(b, bytes,
                       MemRefType::get({ShapedType::kDynamic}, b.getI8Type()));
  createCall(b, loc, exitIfFailedName, frame);

  Value buffer = memref::ViewOp::create(
      b, loc, MemRefType::get(type.getShape(), type.getElementType()), raw,
      arith::ConstantIndexOp::create(b, loc, 0), alloc.getDynamicSizes());
  if (buffer.getType() != type)
    buffer = memref::MemorySpaceCastOp::create(b, loc, type, buffer);
  alloc.replaceAllUsesWith(buffer);
  alloc.erase();
}

FailureOr<bool> cpu::lowerAllocations(FunctionOpInterface function,
                                      Value frame) {
  spillStack(function);
  shortenLifetimes(function);
  bool usesHeap = false;
  WalkResult result = function->walk([&](Operation *op) -> WalkResult {
    if (auto alloc = dyn_cast<memref::AllocOp>(op)) {
      usesHeap = true;
      return moveToHeap(alloc, frame);
    }
    if (auto dealloc = dyn_cast<memref::DeallocOp>(op)) {
      OpBuilder b(op);
      if (frame)
        release(b, op->getLoc(), dealloc.getMemref(), frame);
      op->erase();
    }
    return success();
  });
  if (result.wasInterrupted())
    return failure();
  return usesHeap;
}
