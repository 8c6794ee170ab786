#include "passes/PlanLaunches/GPU/KernelWriter.h"

#include "multiramp/IR/LaunchOps.h"
#include "passes/PlanLaunches/Common/Outline.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

gpu::GPUFuncOp KernelWriter::createKernel(Location loc, StringRef role) {
  OpBuilder builder(host.getContext());
  if (!module) {
    module = gpu::GPUModuleOp::create(builder, host.getLoc(),
                                      (host.getName() + "_kernels").str());
    symbols.insert(module, host->getIterator());
    symbols.getOp()->setAttr(gpu::GPUDialect::getContainerModuleAttrName(),
                             builder.getUnitAttr());
    kernelSymbols.emplace(module);
  }
  auto kernel =
      gpu::GPUFuncOp::create(builder, loc, (host.getName() + "_" + role).str(),
                             builder.getFunctionType({}, {}));
  kernel->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                  builder.getUnitAttr());
  kernelSymbols->insert(kernel);
  return kernel;
}

gpu::GPUFuncOp
KernelWriter::launch(ImplicitLocOpBuilder &b, const KernelShape &shape,
                     function_ref<void(gpu::GPUFuncOp)> emitBody) {
  gpu::GPUFuncOp kernel = createKernel(b.getLoc(), shape.role);
  kernel.setKnownBlockSizeAttr(
      b.getDenseI32ArrayAttr({static_cast<int32_t>(shape.groupSize), 1, 1}));
  {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(&kernel.front());
    emitBody(kernel);
    gpu::ReturnOp::create(b, ValueRange());
  }
  ValueList captures = captureValues(kernel, [&](Operation *op) {
    return llvm::any_of(op->getResults(),
                        [&](Value v) { return onDevice.contains(v); });
  });
  for (auto [k, capture] : llvm::enumerate(captures))
    if (int64_t bytes = shape.alignments.lookup(capture))
      kernel.setArgAttr(k, alignmentAttrName, b.getI64IntegerAttr(bytes));

  auto toDim3 = [&](const Grid &size) {
    return gpu::KernelDim3{size[0].getValue(b), size[1].getValue(b),
                           size[2].getValue(b)};
  };
  gpu::KernelDim3 groups = toDim3(shape.groups);
  gpu::LaunchFuncOp::create(b, kernel, groups, toDim3({shape.groupSize, 1, 1}),
                            /*dynamicSharedMemorySize=*/nullptr, captures);
  return kernel;
}

ValueList plan::allocateCells(ImplicitLocOpBuilder &b, TypeRange types) {
  ValueList cells;
  for (Type type : types)
    cells.push_back(memref::AllocOp::create(b, MemRefType::get({}, type)));
  return cells;
}
