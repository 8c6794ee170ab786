// The memory of one buffer. A device may allow only 4,096 allocations, so all
// but large buffers are ranges of shared blocks.

#ifndef MULTIRAMP_LIB_RUNTIME_VULKAN_MEMORY_H
#define MULTIRAMP_LIB_RUNTIME_VULKAN_MEMORY_H

#include "lib/Runtime/Vulkan/MemoryBlock.h"
#include "multiramp/Backend.h"

#include <map>

namespace multiramp::vulkan {

/// A block, and what is free in it. It lives as long as any of its ranges.
struct SharedBlock : std::enable_shared_from_this<SharedBlock> {
  std::unique_ptr<MemoryBlock> block;
  int64_t bytes = 0;
  Placement placement = Placement::Fastest;
  /// Sizes by offset. No two touch.
  std::map<int64_t, int64_t> gaps;
};

class Memory : public backend::Memory {
public:
  static Result<std::unique_ptr<Memory>>
  allocate(Context &context, int64_t bytes, Placement placement);
  explicit Memory(Context &context) : context(context) {}
  ~Memory() override;

  /// `range` as a range of a `VkBuffer`.
  static VkDescriptorBufferInfo locate(const backend::Range &range);
  uint64_t getAddress() const override { return address; }
  std::byte *getHostPointer() const override { return mapping; }

private:
  Context &context;
  std::shared_ptr<SharedBlock> shared;
  int64_t offset = 0, bytes = 0;
  uint64_t address = 0;
  std::byte *mapping = nullptr;
};

} // namespace multiramp::vulkan

#endif // MULTIRAMP_LIB_RUNTIME_VULKAN_MEMORY_H
