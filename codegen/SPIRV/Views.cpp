// The ops that make one memref from another, or ask about its shape. Most
// views arrive as a `reinterpret_cast`: see `expandViews`.

#include "codegen/SPIRV/KernelLowering.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace multiramp::tospirv {

ScalarList denseStrides(SpirvBuilder &b, const ScalarList &sizes) {
  ScalarList strides(sizes.size());
  Value stride = b.int64(1);
  for (size_t k : llvm::reverse(llvm::seq(sizes.size()))) {
    strides[k] = stride;
    stride = b.mul(stride, sizes[k]);
  }
  return strides;
}

static MemRefFields lowerView(KernelLowering &kernel,
                              memref::ReinterpretCastOp op, MemRefFields view) {
  view.offset = kernel.index(op.getMixedOffsets().front());
  view.sizes = kernel.indices(op.getMixedSizes());
  view.strides = kernel.indices(op.getMixedStrides());
  return view;
}

static MemRefFields lowerView(KernelLowering &kernel, memref::ViewOp op,
                              MemRefFields view) {
  if (view.storage.variable)
    kernel.reject(op, "changes the element type of local memory, which is not "
                      "supported on Vulkan");
  view.base = kernel.b.add(view.base, kernel.scalar(op.getByteShift()));
  view.sizes = kernel.indices(
      getMixedValues(op.getType().getShape(), op.getSizes(), kernel.b));
  view.strides = denseStrides(kernel.b, view.sizes);
  return view;
}

static void lowerMetadata(KernelLowering &kernel,
                          memref::ExtractStridedMetadataOp op) {
  MemRefFields view = kernel.view(op.getSource());
  kernel.define(op.getOffset(), ScalarList{view.offset});
  for (auto [result, size] : llvm::zip_equal(op.getSizes(), view.sizes))
    kernel.define(result, ScalarList{size});
  for (auto [result, stride] : llvm::zip_equal(op.getStrides(), view.strides))
    kernel.define(result, ScalarList{stride});
  kernel.define(op.getBaseBuffer(), MemRefFields{view.element, view.storage,
                                                 view.base, kernel.b.int64(0)});
}

static Value lowerDim(KernelLowering &kernel, memref::DimOp op) {
  SpirvBuilder &b = kernel.b;
  Value size = b.int64(0);
  for (auto [k, candidate] : llvm::enumerate(kernel.view(op.getSource()).sizes))
    size = b.select(
        b.test<spirv::IEqualOp>(kernel.scalar(op.getIndex()), b.int64(k)),
        candidate, size);
  return size;
}

/// Local memory has no address, but overlap tests need only numbers that are
/// as far apart as the bytes are. Each variable gets 4 GiB of its own, at the
/// top of the address space.
static Value addressOf(KernelLowering &kernel, const MemRefFields &view) {
  SpirvBuilder &b = kernel.b;
  if (!view.storage.variable)
    return view.base;
  Operation *variable = view.storage.variable.getDefiningOp();
  int64_t ordinal =
      std::distance(variable->getBlock()->begin(), variable->getIterator());
  Value start = b.int64((int64_t{1} << 62) + (ordinal << 32));
  return b.add(start, b.mul(view.base, b.int64(elementByteSize(view.element))));
}

/// Whether `op` gives a memref another element type that is stored alike.
static bool keepsStorage(UnrealizedConversionCastOp op) {
  if (op.getNumOperands() != 1 || op.getNumResults() != 1)
    return false;
  auto from = dyn_cast<MemRefType>(op.getOperand(0).getType());
  auto to = dyn_cast<MemRefType>(op.getType(0));
  return from && to && from.getRank() == to.getRank() &&
         memoryType(from.getElementType()) == memoryType(to.getElementType());
}

bool lowerViewOp(KernelLowering &kernel, Operation *op) {
  auto derive = [&](const MemRefFields &view) {
    kernel.define(op->getResult(0), view);
    // This puts in what the result's type fixes.
    kernel.define(op->getResult(0), kernel.view(op->getResult(0)));
    return true;
  };
  auto answer = [&](Value value) {
    kernel.define(op->getResult(0), ScalarList{value});
    return true;
  };
  auto source = [&] { return kernel.view(op->getOperand(0)); };
  return llvm::TypeSwitch<Operation *, bool>(op)
      .Case([](memref::AllocaOp) { return true; })
      .Case<memref::ReinterpretCastOp, memref::ViewOp>(
          [&](auto op) { return derive(lowerView(kernel, op, source())); })
      .Case<memref::CastOp, memref::MemorySpaceCastOp,
            memref::AssumeAlignmentOp>(
          [&](Operation *) { return derive(source()); })
      .Case([&](UnrealizedConversionCastOp op) {
        return keepsStorage(op) && derive(source());
      })
      .Case([&](memref::ExtractStridedMetadataOp op) {
        lowerMetadata(kernel, op);
        return true;
      })
      .Case([&](memref::DimOp op) { return answer(lowerDim(kernel, op)); })
      .Case([&](memref::RankOp) {
        return answer(kernel.b.int64(source().sizes.size()));
      })
      .Case([&](memref::ExtractAlignedPointerAsIndexOp) {
        return answer(addressOf(kernel, source()));
      })
      .Default(false);
}

} // namespace multiramp::tospirv
