#include "lib/Runtime/Vulkan/MemoryBlock.h"

namespace multiramp::vulkan {
namespace {

constexpr VkMemoryPropertyFlags kLocal = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags kCached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
constexpr VkMemoryPropertyFlags kCoherent =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

struct MemoryType {
  uint32_t index;
  bool isMapped;
};

/// The flags to look for, best first. Only a choice with `kCoherent` is mapped.
std::vector<VkMemoryPropertyFlags> getChoices(const Adapter &adapter,
                                              Placement placement) {
  if (placement == Placement::Mapped)
    return {kCoherent | kCached, kCoherent};
  // The host reads a discrete GPU's memory slowly, even where it can map it.
  if (placement == Placement::Unmapped ||
      adapter.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU)
    return {kLocal, 0};
  return {kLocal | kCoherent | kCached, kLocal, kCoherent};
}

/// Vulkan lists a type with fewer flags before one with more, so the first
/// match is the plainest.
Result<MemoryType> pickType(const Adapter &adapter, Placement placement,
                            const VkMemoryRequirements &needs) {
  // Other flags mark types that need a feature, or that buffers cannot use.
  constexpr VkMemoryPropertyFlags ordinary = kLocal | kCoherent | kCached;
  const VkPhysicalDeviceMemoryProperties &memory = adapter.memory;
  for (VkMemoryPropertyFlags wanted : getChoices(adapter, placement)) {
    for (uint32_t index = 0; index < memory.memoryTypeCount; ++index) {
      const VkMemoryType &type = memory.memoryTypes[index];
      if ((needs.memoryTypeBits >> index & 1) &&
          (type.propertyFlags & wanted) == wanted &&
          (type.propertyFlags & ~ordinary) == 0 &&
          needs.size <= memory.memoryHeaps[type.heapIndex].size)
        return MemoryType{index, (wanted & kCoherent) != 0};
    }
  }
  return makeError("the device has no suitable memory type of that size");
}

} // namespace

Result<void> MemoryBlock::bindMemory(Placement placement) {
  const DeviceApi &api = context.api;
  VkMemoryRequirements needs{};
  api.vkGetBufferMemoryRequirements(context.device, *buffer, &needs);
  MULTIRAMP_LET(type, pickType(context.adapter, placement, needs));

  VkMemoryAllocateFlagsInfo flags{
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
      .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  VkMemoryAllocateInfo info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                            .pNext = &flags,
                            .allocationSize = needs.size,
                            .memoryTypeIndex = type.index};
  VkDeviceMemory handle = VK_NULL_HANDLE;
  MULTIRAMP_TRY(MULTIRAMP_VK(api, vkAllocateMemory, context.device, &info,
                             nullptr, &handle));
  memory = {context, &DeviceApi::vkFreeMemory, handle};
  MULTIRAMP_TRY(MULTIRAMP_VK(api, vkBindBufferMemory, context.device, *buffer,
                             handle, 0));
  if (type.isMapped)
    return MULTIRAMP_VK(api, vkMapMemory, context.device, handle, 0,
                        VK_WHOLE_SIZE, 0, &mapping);
  return {};
}

Result<std::unique_ptr<MemoryBlock>>
MemoryBlock::allocate(Context &context, int64_t bytes, Placement placement) {
  auto result = std::make_unique<MemoryBlock>(context);
  if (uint32_t limit =
          context.adapter.properties.limits.maxMemoryAllocationCount;
      context.allocations > limit)
    return makeError("the device's limit is {} allocations", limit);

  VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                          .size = static_cast<VkDeviceSize>(bytes),
                          .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                   VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                                   VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                   VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  MULTIRAMP_LET(buffer, MULTIRAMP_VK_CREATE(context, Buffer, info));
  result->buffer = std::move(buffer);
  MULTIRAMP_TRY(result->bindMemory(placement));

  VkBufferDeviceAddressInfo query{
      .sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
      .buffer = *result->buffer};
  result->address =
      context.api.vkGetBufferDeviceAddress(context.device, &query);
  if (result->address == 0 || result->address % 16 != 0)
    return makeError("vkGetBufferDeviceAddress gave the unusable address {:#x}",
                     result->address);
  return result;
}

} // namespace multiramp::vulkan
