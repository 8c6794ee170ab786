// A buffer with an allocation of its own.

#ifndef MULTIRAMP_LIB_RUNTIME_VULKAN_MEMORY_H
#define MULTIRAMP_LIB_RUNTIME_VULKAN_MEMORY_H

#include "lib/Runtime/Vulkan/Context.h"
#include "multiramp/Backend.h"

namespace multiramp::vulkan {

enum class Placement : uint8_t {
  /// Where kernels work fastest, and mapped if the host is fast there too.
  Fastest,
  /// The same, and never mapped.
  Unmapped,
  /// Mapped, wherever that is.
  Mapped,
};

class Memory : public backend::Memory {
public:
  static Result<std::unique_ptr<Memory>>
  allocate(Context &context, int64_t bytes, Placement placement);
  explicit Memory(Context &context) : context(context) {
    ++context.allocations;
  }
  ~Memory() override { --context.allocations; }

  static VkBuffer getBuffer(const backend::Range &range) {
    return *static_cast<const Memory *>(range.memory)->buffer;
  }
  uint64_t getAddress() const override { return address; }
  std::byte *getHostPointer() const override {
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

#endif // MULTIRAMP_LIB_RUNTIME_VULKAN_MEMORY_H
