#include "tools/bench/Peers/BareVulkan.h"

#include "lib/Runtime/Vulkan/Memory.h"
#include "lib/Runtime/Vulkan/Module.h"
#include "tools/bench/System.h"

#include <cstring>

using namespace multiramp;
using namespace multiramp::bench;
using namespace multiramp::vulkan;

namespace {

/// The address of the word that reports a fault, and then the argument block.
struct PushConstants {
  uint64_t faultWord;
  float a;
  uint64_t x;
  int64_t xLength;
  uint64_t y;
  int64_t yLength;
};

class CommandRecorder : public BareSaxpy {
public:
  Result<void> openDevice() {
    MULTIRAMP_LET(library, Library::open("libvulkan.so.1"));
    loader = library;
    MULTIRAMP_LET(getAddress, loader.find<PFN_vkGetInstanceProcAddr>(
                                  "vkGetInstanceProcAddr"));
    MULTIRAMP_LET(instance, Instance::create(getAddress));
    MULTIRAMP_LET(opened, Context::open(instance, 0));
    context = std::move(opened);
    return {};
  }

  Result<void> loadKernel(const Artifact &artifact) {
    MULTIRAMP_LET(loaded, Module::load(*context, artifact));
    module.reset(static_cast<Module *>(loaded.release()));
    MULTIRAMP_LET(built,
                  module->getPipeline(0, *artifact.kernels[0].groupSize));
    pipeline = built;
    return {};
  }

  Result<void> placeArguments(float a, std::span<const float> start) {
    size_t bytes = start.size_bytes();
    MULTIRAMP_LET(mapped,
                  Memory::allocate(*context, 3 * bytes, Placement::Mapped));
    memory = std::move(mapped);
    std::memcpy(memory->getHostPointer(), start.data(), bytes);
    std::memcpy(memory->getHostPointer() + bytes, start.data(), bytes);
    uint64_t y = memory->getAddress();
    int64_t length = std::ssize(start);
    pushed = {y + 2 * bytes, a, y + bytes, length, y, length};
    return {};
  }

  Result<void> createCommandBuffer() {
    VkCommandPoolCreateInfo poolInfo{
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .queueFamilyIndex = context->adapter.queueFamily};
    MULTIRAMP_LET(created,
                  MULTIRAMP_VK_CREATE(*context, CommandPool, poolInfo));
    pool = std::move(created);
    VkCommandBufferAllocateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = *pool,
        .commandBufferCount = 1};
    return MULTIRAMP_VK(context->api, vkAllocateCommandBuffers, context->device,
                        &info, &commands);
  }

  Result<void> restart() override {
    const DeviceApi &api = context->api;
    if (std::exchange(hasBegun, true)) {
      addBarrier(VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
      MULTIRAMP_TRY(MULTIRAMP_VK(api, vkEndCommandBuffer, commands));
      MULTIRAMP_TRY(context->submit(commands, VK_NULL_HANDLE));
      context->drain();
      MULTIRAMP_TRY(
          MULTIRAMP_VK(api, vkResetCommandPool, context->device, *pool, 0));
    }
    VkCommandBufferBeginInfo info{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    return MULTIRAMP_VK(api, vkBeginCommandBuffer, commands, &info);
  }

  void record(int dispatches) override {
    const DeviceApi &api = context->api;
    api.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    for (int n = 0; n < dispatches; ++n) {
      addBarrier(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                 VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
      api.vkCmdPushConstants(commands, *module->layout,
                             VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof pushed,
                             &pushed);
      api.vkCmdDispatch(commands, 1, 1, 1);
    }
  }

  std::span<const float> getY() const override {
    return {reinterpret_cast<const float *>(memory->getHostPointer()),
            static_cast<size_t>(pushed.yLength)};
  }

private:
  void addBarrier(VkPipelineStageFlags stages, VkAccessFlags accesses) {
    VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                            .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                            .dstAccessMask = accesses};
    context->api.vkCmdPipelineBarrier(
        commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, stages, 0, 1, &barrier,
        0, nullptr, 0, nullptr);
  }

  Library loader;
  std::unique_ptr<Context> context;
  std::unique_ptr<Module> module;
  std::unique_ptr<Memory> memory;
  Owned<VkCommandPool> pool;
  VkPipeline pipeline = VK_NULL_HANDLE;
  VkCommandBuffer commands = VK_NULL_HANDLE;
  PushConstants pushed = {};
  bool hasBegun = false;
};

} // namespace

Result<std::unique_ptr<BareSaxpy>>
BareSaxpy::create(const Artifact &artifact, float a,
                  std::span<const float> start) {
  auto recorder = std::make_unique<CommandRecorder>();
  MULTIRAMP_TRY(recorder->openDevice());
  MULTIRAMP_TRY(recorder->loadKernel(artifact));
  MULTIRAMP_TRY(recorder->placeArguments(a, start));
  MULTIRAMP_TRY(recorder->createCommandBuffer());
  return {std::move(recorder)};
}
