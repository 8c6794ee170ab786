// All that one batch needs of the driver. Frames are reused.

#ifndef MULTIRAMP_LIB_RUNTIME_VULKAN_FRAME_H
#define MULTIRAMP_LIB_RUNTIME_VULKAN_FRAME_H

#include "lib/Runtime/Vulkan/Memory.h"
#include "lib/Runtime/Vulkan/Module.h"

namespace multiramp::vulkan {

/// Its life is `begin`, commands, `submit`, `wait`, `reset`, and then `begin`
/// again. After a failure of anything but a command it must not be reused.
class Frame {
public:
  static Result<std::unique_ptr<Frame>> create(Context &context);
  explicit Frame(Context &context) : context(context) {}

  Result<void> begin();
  bool hasRoomFor(const backend::Dispatch &dispatch) const;
  Result<void> dispatch(const backend::Dispatch &dispatch);
  void copy(backend::Range source, backend::Range destination);
  void barrier();
  Result<void> submit(bool isTimed);

  bool isDone() const;
  Result<void> wait();
  /// After `wait`, while the modules live: fails if a loop was cut short.
  Result<void> checkFaults() const;
  /// After `wait`: when a timed batch ended, in the device's ticks.
  uint64_t getEndTicks() const { return endTicks; }
  /// Frees the commands that have run.
  Result<void> reset();

private:
  static constexpr uint32_t kMaxSets = 64;
  static constexpr size_t kArenaBytes = 2 * kMaxBlockBytes;

  /// What decides a pipeline. The batch keeps the module alive.
  struct Variant {
    const Module *module = nullptr;
    size_t kernel = 0;
    Size3 groupSize;

    bool operator==(const Variant &) const = default;
  };

  struct FaultWord {
    size_t offset;
    const GridKernel *kernel;
  };

  Result<void> pushArguments(const Module &module,
                             const backend::Dispatch &dispatch);
  Result<void> bindExternal(const Module &module,
                            const backend::Dispatch &dispatch);
  Result<VkDescriptorSet> allocateSet(const Module &module, size_t buffers);
  /// Copies `bytes` to the arena, and returns their device address.
  Result<uint64_t> place(std::span<const std::byte> bytes);
  Result<void> writeTimestamp();
  void recordBarrier(VkPipelineStageFlags stages, VkAccessFlags accesses);

  Context &context;
  Owned<VkCommandPool> commandPool;
  VkCommandBuffer commands = VK_NULL_HANDLE;
  Owned<VkFence> fence;
  Variant bound;

  // The rest is made on first use.

  /// Fault words, and argument blocks that are too long to push.
  std::unique_ptr<Memory> arena;
  size_t arenaUsed = 0;
  std::vector<FaultWord> faultWords;

  Owned<VkDescriptorPool> descriptorPool;
  size_t setsUsed = 0;
  size_t descriptorsUsed = 0;
  std::vector<VkDescriptorBufferInfo> descriptors;

  Owned<VkQueryPool> timestamp;
  bool hasTimestamp = false;
  uint64_t endTicks = 0;
};

} // namespace multiramp::vulkan

#endif // MULTIRAMP_LIB_RUNTIME_VULKAN_FRAME_H
