// One Vulkan allocation, and a `VkBuffer` that covers it.

#ifndef MULTIRAMP_LIB_RUNTIME_VULKAN_MEMORYBLOCK_H
#define MULTIRAMP_LIB_RUNTIME_VULKAN_MEMORYBLOCK_H

#include "lib/Runtime/Vulkan/Context.h"

namespace multiramp::vulkan {

enum class Placement : uint8_t {
  /// Where kernels work fastest, and mapped if the host is fast there too.
  Fastest,
  /// The same, and never mapped.
  Unmapped,
  /// Mapped, wherever that is.
  Mapped,
};

class MemoryBlock {
public:
  static Result<std::unique_ptr<MemoryBlock>>
  allocate(Context &context, int64_t bytes, Placement placement);
  explicit MemoryBlock(Context &context) : context(context) {
    ++context.allocations;
  }
  ~MemoryBlock() { --context.allocations; }

  VkBuffer getBuffer() const { return *buffer; }
  uint64_t getAddress() const { return address; }
  std::byte *getHostPointer() const {
    return static_cast<std::byte *>(mapping);
  }

private:
  Result<void> bindMemory(Placement placement);

  Context &context;
  Owned<VkDeviceMemory> memory;
  Owned<VkBuffer> buffer;
  uint64_t address = 0;
  void *mapping = nullptr;
};

} // namespace multiramp::vulkan

#endif // MULTIRAMP_LIB_RUNTIME_VULKAN_MEMORYBLOCK_H
