#include "lib/Runtime/Vulkan/Frame.h"

#include "lib/Support/Numbers.h"

#include <cstring>

namespace multiramp::vulkan {

static constexpr VkPipelineStageFlags kWorkStages =
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
static constexpr VkAccessFlags kWorkWrites =
    VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
static constexpr VkAccessFlags kWorkReads =
    VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT;
static constexpr size_t kArenaAlignment = 16;

Result<std::unique_ptr<Frame>> Frame::create(Context &context) {
  auto frame = std::make_unique<Frame>(context);
  VkCommandPoolCreateInfo poolInfo{
      .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
      .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
      .queueFamilyIndex = context.adapter.queueFamily};
  MULTIRAMP_LET(pool, MULTIRAMP_VK_CREATE(context, CommandPool, poolInfo));
  frame->commandPool = std::move(pool);

  VkCommandBufferAllocateInfo bufferInfo{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = *frame->commandPool,
      .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
      .commandBufferCount = 1};
  MULTIRAMP_TRY(MULTIRAMP_VK(context.api, vkAllocateCommandBuffers,
                             context.device, &bufferInfo, &frame->commands));

  VkFenceCreateInfo fenceInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  MULTIRAMP_LET(fence, MULTIRAMP_VK_CREATE(context, Fence, fenceInfo));
  frame->fence = std::move(fence);
  return frame;
}

//===----------------------------------------------------------------------===//
// Recording
//===----------------------------------------------------------------------===//

Result<void> Frame::reset() {
  const DeviceApi &api = context.api;
  MULTIRAMP_TRY(MULTIRAMP_VK(api, vkResetFences, context.device, 1, &*fence));
  MULTIRAMP_TRY(
      MULTIRAMP_VK(api, vkResetCommandPool, context.device, *commandPool, 0));
  if (setsUsed > 0)
    MULTIRAMP_TRY(MULTIRAMP_VK(api, vkResetDescriptorPool, context.device,
                               *descriptorPool, 0));
  setsUsed = descriptorsUsed = arenaUsed = 0;
  faultWords.clear();
  bound = {};
  return {};
}

Result<void> Frame::begin() {
  VkCommandBufferBeginInfo info{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  MULTIRAMP_TRY(
      MULTIRAMP_VK(context.api, vkBeginCommandBuffer, commands, &info));
  // Submits may overlap. This orders the batch after those of all streams.
  barrier();
  return {};
}

void Frame::recordBarrier(VkPipelineStageFlags stages, VkAccessFlags accesses) {
  VkMemoryBarrier memory{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                         .srcAccessMask = kWorkWrites,
                         .dstAccessMask = accesses};
  context.api.vkCmdPipelineBarrier(commands, kWorkStages, stages, 0, 1, &memory,
                                   0, nullptr, 0, nullptr);
}

void Frame::barrier() { recordBarrier(kWorkStages, kWorkReads | kWorkWrites); }

void Frame::copy(backend::Range source, backend::Range destination) {
  VkDescriptorBufferInfo from = Memory::locate(source);
  VkDescriptorBufferInfo to = Memory::locate(destination);
  VkBufferCopy region{from.offset, to.offset, from.range};
  context.api.vkCmdCopyBuffer(commands, from.buffer, to.buffer, 1, &region);
}

bool Frame::hasRoomFor(const backend::Dispatch &dispatch) const {
  if (!dispatch.buffers.empty())
    return setsUsed < kMaxSets &&
           descriptorsUsed + dispatch.buffers.size() <= kMaxDescriptors;
  return arenaUsed + dispatch.arguments.size() + 2 * kArenaAlignment <=
         kArenaBytes;
}

Result<uint64_t> Frame::place(std::span<const std::byte> bytes) {
  if (!arena) {
    MULTIRAMP_LET(memory,
                  Memory::allocate(context, kArenaBytes, Placement::Mapped));
    arena = std::move(memory);
  }
  size_t offset = arenaUsed;
  arenaUsed += roundUp(bytes.size(), kArenaAlignment);
  std::memcpy(arena->getHostPointer() + offset, bytes.data(), bytes.size());
  return arena->getAddress() + offset;
}

Result<void> Frame::pushArguments(const Module &module,
                                  const backend::Dispatch &dispatch) {
  std::array<uint64_t, kPushBytes / 8> pushed = {};
  size_t bytes = 8 + dispatch.arguments.size();
  if (dispatch.arguments.size() > kMaxPushedBlockBytes) {
    MULTIRAMP_LET(address, place(dispatch.arguments));
    pushed[1] = address;
    bytes = 16;
  } else if (!dispatch.arguments.empty()) {
    std::memcpy(&pushed[1], dispatch.arguments.data(),
                dispatch.arguments.size());
  }
  if (context.adapter.info.limits.maxLoopIterations != 0) {
    size_t offset = arenaUsed;
    MULTIRAMP_LET(address, place(std::array<std::byte, 4>{}));
    faultWords.push_back({offset, &module.artifact.kernels[dispatch.kernel]});
    pushed[0] = address;
  }
  context.api.vkCmdPushConstants(commands, *module.layout,
                                 VK_SHADER_STAGE_COMPUTE_BIT, 0, bytes,
                                 pushed.data());
  return {};
}

static Result<VkDescriptorBufferInfo>
describe(const backend::Range &range, size_t binding,
         const VkPhysicalDeviceLimits &limits) {
  // A range cannot be empty, but one byte holds no element of a shader's.
  if (range.bytes == 0)
    return Memory::locate({range.memory, 0, 1});
  if (range.offset % limits.minStorageBufferOffsetAlignment != 0)
    return makeError("the buffer for binding {} starts at byte {} of its "
                     "allocation, and the device needs a multiple of {}",
                     binding, range.offset,
                     limits.minStorageBufferOffsetAlignment);
  if (range.bytes > limits.maxStorageBufferRange)
    return makeError("the buffer for binding {} has {} bytes, and the device's "
                     "limit for a binding is {}",
                     binding, range.bytes, limits.maxStorageBufferRange);
  return Memory::locate(range);
}

Result<VkDescriptorSet> Frame::allocateSet(const Module &module,
                                           size_t buffers) {
  if (!descriptorPool) {
    VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                              kMaxDescriptors};
    VkDescriptorPoolCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = kMaxSets,
        .poolSizeCount = 1,
        .pPoolSizes = &size};
    MULTIRAMP_LET(pool, MULTIRAMP_VK_CREATE(context, DescriptorPool, info));
    descriptorPool = std::move(pool);
  }
  VkDescriptorSetAllocateInfo info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = *descriptorPool,
      .descriptorSetCount = 1,
      .pSetLayouts = &*module.setLayout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  MULTIRAMP_TRY(MULTIRAMP_VK(context.api, vkAllocateDescriptorSets,
                             context.device, &info, &set));
  ++setsUsed;
  descriptorsUsed += buffers;
  return set;
}

Result<void> Frame::bindExternal(const Module &module,
                                 const backend::Dispatch &dispatch) {
  const DeviceApi &api = context.api;
  descriptors.clear();
  for (const backend::Range &range : dispatch.buffers) {
    MULTIRAMP_LET(descriptor, describe(range, descriptors.size(),
                                       context.adapter.properties.limits));
    descriptors.push_back(descriptor);
  }
  if (!descriptors.empty()) {
    MULTIRAMP_LET(set, allocateSet(module, descriptors.size()));
    // One write runs on through consecutive bindings.
    VkWriteDescriptorSet write{
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = set,
        .descriptorCount = static_cast<uint32_t>(descriptors.size()),
        .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
        .pBufferInfo = descriptors.data()};
    api.vkUpdateDescriptorSets(context.device, 1, &write, 0, nullptr);
    api.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                *module.layout, 0, 1, &set, 0, nullptr);
  }
  std::array<std::byte, kPushBytes> pushed = {};
  for (const Module::PushedScalar &scalar : module.scalars)
    std::memcpy(&pushed[scalar.to], &dispatch.arguments[scalar.from],
                scalar.bytes);
  if (module.scalarBytes > 0)
    api.vkCmdPushConstants(commands, *module.layout,
                           VK_SHADER_STAGE_COMPUTE_BIT, 0, module.scalarBytes,
                           pushed.data());
  return {};
}

Result<void> Frame::dispatch(const backend::Dispatch &dispatch) {
  const auto &module = static_cast<const Module &>(dispatch.module);
  Variant variant{&module, dispatch.kernel, dispatch.groupSize};
  VkPipeline pipeline = VK_NULL_HANDLE;
  if (variant != bound) {
    MULTIRAMP_LET(found,
                  module.getPipeline(dispatch.kernel, dispatch.groupSize));
    pipeline = found;
  }
  // Nothing is recorded until nothing can fail, since only a dispatch that
  // succeeds keeps its module alive.
  MULTIRAMP_TRY(module.isExternal() ? bindExternal(module, dispatch)
                                    : pushArguments(module, dispatch));
  if (std::exchange(bound, variant) != variant)
    context.api.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                  pipeline);
  const Size3 &count = dispatch.groupCount;
  context.api.vkCmdDispatch(commands, count.x, count.y, count.z);
  return {};
}

//===----------------------------------------------------------------------===//
// Running
//===----------------------------------------------------------------------===//

Result<void> Frame::writeTimestamp() {
  if (!timestamp) {
    VkQueryPoolCreateInfo info{.sType =
                                   VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                               .queryType = VK_QUERY_TYPE_TIMESTAMP,
                               .queryCount = 1};
    MULTIRAMP_LET(pool, MULTIRAMP_VK_CREATE(context, QueryPool, info));
    timestamp = std::move(pool);
  }
  context.api.vkCmdResetQueryPool(commands, *timestamp, 0, 1);
  context.api.vkCmdWriteTimestamp(
      commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, *timestamp, 0);
  return {};
}

Result<void> Frame::submit(bool isTimed) {
  recordBarrier(VK_PIPELINE_STAGE_HOST_BIT,
                VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
  hasTimestamp = isTimed;
  if (isTimed)
    MULTIRAMP_TRY(writeTimestamp());
  MULTIRAMP_TRY(MULTIRAMP_VK(context.api, vkEndCommandBuffer, commands));
  Result<void> outcome = context.submit(commands, *fence);
  // A submit that loses the device may have started all the same.
  if (!outcome && context.api.isLost)
    context.drain();
  return outcome;
}

bool Frame::isDone() const {
  VkResult status = context.api.vkGetFenceStatus(context.device, *fence);
  // `wait` reports a loss; any other failure only means that we do not know.
  if (status == VK_ERROR_DEVICE_LOST)
    context.api.isLost = true;
  return status == VK_SUCCESS || status == VK_ERROR_DEVICE_LOST;
}

Result<void> Frame::wait() {
  const DeviceApi &api = context.api;
  if (Result<void> waited = MULTIRAMP_VK(api, vkWaitForFences, context.device,
                                         1, &*fence, VK_TRUE, UINT64_MAX);
      !waited) {
    context.drain();
    return waited;
  }
  MULTIRAMP_TRY(context.checkNotLost());
  if (!hasTimestamp)
    return {};
  return MULTIRAMP_VK(api, vkGetQueryPoolResults, context.device, *timestamp, 0,
                      1, sizeof endTicks, &endTicks, sizeof endTicks,
                      VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
}

Result<void> Frame::checkFaults() const {
  for (const FaultWord &word : faultWords) {
    uint32_t value;
    std::memcpy(&value, arena->getHostPointer() + word.offset, sizeof value);
    if (value != 0)
      return makeError("kernel '{}' exceeded the limit of {} loop iterations "
                       "for one work-item on {}, which ended its loops early",
                       word.kernel->name,
                       context.adapter.info.limits.maxLoopIterations,
                       context.adapter.info.name);
  }
  return {};
}

} // namespace multiramp::vulkan
