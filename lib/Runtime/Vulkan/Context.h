// A logical device and its one queue, which all streams share.

#ifndef MULTIRAMP_LIB_RUNTIME_VULKAN_CONTEXT_H
#define MULTIRAMP_LIB_RUNTIME_VULKAN_CONTEXT_H

#include "lib/Runtime/Vulkan/Instance.h"

#include <array>
#include <mutex>
#include <set>
#include <utility>

/// Gives a `Result` with an `Owned` object, made by `vkCreate<Kind>`.
#define MULTIRAMP_VK_CREATE(context, Kind, info)                               \
  (context)                                                                    \
      .create<&DeviceApi::vkCreate##Kind, &DeviceApi::vkDestroy##Kind,         \
              Vk##Kind>("vkCreate" #Kind, info)

namespace multiramp::vulkan {

class Context;
struct SharedBlock;

/// The blocks of memory that have one placement.
struct BlockHeap {
  std::mutex mutex;
  int64_t bytes = 0;
  /// The size, the block and the offset of each free range.
  std::set<std::tuple<int64_t, SharedBlock *, int64_t>> gaps;
};

/// An object of a device, destroyed with this.
template <typename Handle>
class Owned {
public:
  using Destroy = void (*DeviceApi::*)(VkDevice, Handle,
                                       const VkAllocationCallbacks *);

  Owned() = default;
  Owned(const Context &context, Destroy destroy, Handle handle)
      : context(&context), destroy(destroy), handle(handle) {}
  Owned(Owned &&other) noexcept { *this = std::move(other); }
  Owned &operator=(Owned &&other) noexcept {
    std::swap(context, other.context);
    std::swap(destroy, other.destroy);
    std::swap(handle, other.handle);
    return *this;
  }
  ~Owned();

  const Handle &operator*() const { return handle; }
  explicit operator bool() const { return handle != VK_NULL_HANDLE; }

private:
  const Context *context = nullptr;
  Destroy destroy = nullptr;
  Handle handle = VK_NULL_HANDLE;
};

/// Any thread may use it.
class Context {
public:
  static Result<std::unique_ptr<Context>>
  open(std::shared_ptr<const Instance> instance, unsigned index);
  Context(std::shared_ptr<const Instance> instance, unsigned index);
  ~Context();

  template <auto Create, auto Destroy, typename Handle, typename Info>
  Result<Owned<Handle>> create(const char *function, const Info &info) const {
    Handle handle = VK_NULL_HANDLE;
    MULTIRAMP_TRY(
        api.check(function, (api.*Create)(device, &info, nullptr, &handle)));
    return Owned<Handle>(*this, Destroy, handle);
  }

  Result<void> checkNotLost() const;
  Result<void> submit(VkCommandBuffer commands, VkFence fence);
  /// For when a fence cannot be trusted. If this fails too, the device is lost.
  void drain();

  const std::shared_ptr<const Instance> instance;
  const Adapter &adapter;
  DeviceApi api;
  VkDevice device = VK_NULL_HANDLE;
  /// Counted against `maxMemoryAllocationCount`.
  std::atomic<int64_t> allocations = 0;
  /// One for each `Placement`.
  std::array<BlockHeap, 3> heaps;

private:
  VkQueue queue = VK_NULL_HANDLE;
  std::mutex queueMutex;
};

template <typename Handle>
Owned<Handle>::~Owned() {
  if (handle != VK_NULL_HANDLE)
    (context->api.*destroy)(context->device, handle, nullptr);
}

} // namespace multiramp::vulkan

#endif // MULTIRAMP_LIB_RUNTIME_VULKAN_CONTEXT_H
