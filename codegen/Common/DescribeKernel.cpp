#include "codegen/Common/DescribeKernel.h"

#include "codegen/Common/ArgumentLayout.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Walks.h"

using namespace mlir;
using namespace multiramp;

static uint32_t saturate(uint64_t bytes) {
  return std::min<uint64_t>(bytes, UINT32_MAX);
}

LocalMemoryLayout multiramp::layOutLocalMemory(gpu::GPUFuncOp kernel,
                                               uint64_t alignment) {
  LocalMemoryLayout layout;
  for (Value array : kernel.getWorkgroupAttributions()) {
    auto type = cast<MemRefType>(array.getType());
    uint64_t bytes = elementByteSize(type);
    uint64_t offset =
        llvm::alignTo(uint64_t{layout.bytes}, std::max(bytes, alignment));
    for (uint64_t size : type.getShape())
      bytes = llvm::SaturatingMultiply(bytes, size);
    layout.offsets.push_back(saturate(offset));
    layout.bytes = saturate(llvm::SaturatingAdd(offset, bytes));
  }
  return layout;
}

GridKernel multiramp::describeKernel(gpu::GPUFuncOp kernel,
                                     const LocalMemoryLayout &localMemory) {
  GridKernel description;
  description.name = kernel.getName();
  if (std::optional<ArrayRef<int32_t>> size = kernel.getKnownBlockSize())
    description.groupSize = Size3{(*size)[0], (*size)[1], (*size)[2]};
  description.argumentBytes = layOutArguments(kernel.getArgumentTypes()).bytes;
  description.localBytes = localMemory.bytes;
  description.hasBarriers = containsOp<gpu::BarrierOp>(kernel);
  return description;
}
