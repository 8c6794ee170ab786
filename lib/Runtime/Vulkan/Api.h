// The Vulkan functions that the back end calls, found at run time.

#ifndef MULTIRAMP_LIB_RUNTIME_VULKAN_API_H
#define MULTIRAMP_LIB_RUNTIME_VULKAN_API_H

#include "lib/Support/Errors.h"

#include <atomic>
#include <vector>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#define MULTIRAMP_VK_GLOBAL_FUNCTIONS(X)                                       \
  X(vkCreateInstance)                                                          \
  X(vkEnumerateInstanceExtensionProperties)                                    \
  X(vkEnumerateInstanceVersion)

// Each table starts with its destructor, so that it is there if another is not.
#define MULTIRAMP_VK_INSTANCE_FUNCTIONS(X)                                     \
  X(vkDestroyInstance)                                                         \
  X(vkCreateDevice)                                                            \
  X(vkEnumerateDeviceExtensionProperties)                                      \
  X(vkEnumeratePhysicalDevices)                                                \
  X(vkGetDeviceProcAddr)                                                       \
  X(vkGetPhysicalDeviceFeatures2)                                              \
  X(vkGetPhysicalDeviceMemoryProperties)                                       \
  X(vkGetPhysicalDeviceProperties)                                             \
  X(vkGetPhysicalDeviceProperties2)                                            \
  X(vkGetPhysicalDeviceQueueFamilyProperties)

#define MULTIRAMP_VK_DEVICE_FUNCTIONS(X)                                       \
  X(vkDestroyDevice)                                                           \
  X(vkAllocateCommandBuffers)                                                  \
  X(vkAllocateDescriptorSets)                                                  \
  X(vkAllocateMemory)                                                          \
  X(vkBeginCommandBuffer)                                                      \
  X(vkBindBufferMemory)                                                        \
  X(vkCmdBindDescriptorSets)                                                   \
  X(vkCmdBindPipeline)                                                         \
  X(vkCmdCopyBuffer)                                                           \
  X(vkCmdDispatch)                                                             \
  X(vkCmdPipelineBarrier)                                                      \
  X(vkCmdPushConstants)                                                        \
  X(vkCmdResetQueryPool)                                                       \
  X(vkCmdWriteTimestamp)                                                       \
  X(vkCreateBuffer)                                                            \
  X(vkCreateCommandPool)                                                       \
  X(vkCreateComputePipelines)                                                  \
  X(vkCreateDescriptorPool)                                                    \
  X(vkCreateDescriptorSetLayout)                                               \
  X(vkCreateFence)                                                             \
  X(vkCreatePipelineLayout)                                                    \
  X(vkCreateQueryPool)                                                         \
  X(vkCreateShaderModule)                                                      \
  X(vkDestroyBuffer)                                                           \
  X(vkDestroyCommandPool)                                                      \
  X(vkDestroyDescriptorPool)                                                   \
  X(vkDestroyDescriptorSetLayout)                                              \
  X(vkDestroyFence)                                                            \
  X(vkDestroyPipeline)                                                         \
  X(vkDestroyPipelineLayout)                                                   \
  X(vkDestroyQueryPool)                                                        \
  X(vkDestroyShaderModule)                                                     \
  X(vkEndCommandBuffer)                                                        \
  X(vkFreeMemory)                                                              \
  X(vkGetBufferDeviceAddress)                                                  \
  X(vkGetBufferMemoryRequirements)                                             \
  X(vkGetDeviceQueue)                                                          \
  X(vkGetFenceStatus)                                                          \
  X(vkGetQueryPoolResults)                                                     \
  X(vkMapMemory)                                                               \
  X(vkQueueSubmit)                                                             \
  X(vkQueueWaitIdle)                                                           \
  X(vkResetCommandPool)                                                        \
  X(vkResetDescriptorPool)                                                     \
  X(vkResetFences)                                                             \
  X(vkUpdateDescriptorSets)                                                    \
  X(vkWaitForFences)

/// Calls a function of the table `api`, and gives a `Result` that names it.
#define MULTIRAMP_VK(api, function, ...)                                       \
  (api).check(#function, (api).function(__VA_ARGS__))

namespace multiramp::vulkan {

Error makeVulkanError(const char *function, VkResult code);

#define MULTIRAMP_VK_DECLARE(name) PFN_##name name = nullptr;

struct InstanceApi {
  Result<void> loadGlobal(PFN_vkGetInstanceProcAddr getAddress);
  Result<void> load(PFN_vkGetInstanceProcAddr getAddress, VkInstance owner);

  static Result<void> check(const char *function, VkResult code) {
    return code < 0 ? makeVulkanError(function, code) : Result<void>();
  }

  MULTIRAMP_VK_GLOBAL_FUNCTIONS(MULTIRAMP_VK_DECLARE)
  MULTIRAMP_VK_INSTANCE_FUNCTIONS(MULTIRAMP_VK_DECLARE)
};

struct DeviceApi {
  Result<void> load(PFN_vkGetDeviceProcAddr getAddress, VkDevice owner);
  /// Makes every function do nothing, and report a lost device if it can.
  void disconnect();

  Result<void> check(const char *function, VkResult code) const {
    if (code == VK_ERROR_DEVICE_LOST)
      isLost = true;
    return code != VK_SUCCESS ? makeVulkanError(function, code)
                              : Result<void>();
  }

  MULTIRAMP_VK_DEVICE_FUNCTIONS(MULTIRAMP_VK_DECLARE)
  /// A driver may report a loss once, and then return success and garbage.
  mutable std::atomic<bool> isLost = false;
};

#undef MULTIRAMP_VK_DECLARE

/// Runs a query that is called for a count and then for the items. `query`
/// gives a `Result`.
template <typename T, typename Query>
Result<std::vector<T>> enumerate(const Query &query) {
  uint32_t count = 0;
  MULTIRAMP_TRY(query(&count, static_cast<T *>(nullptr)));
  std::vector<T> items(count);
  MULTIRAMP_TRY(query(&count, items.data()));
  items.resize(std::min<size_t>(count, items.size()));
  return items;
}

bool hasExtension(std::span<const VkExtensionProperties> extensions,
                  std::string_view name);

} // namespace multiramp::vulkan

#endif // MULTIRAMP_LIB_RUNTIME_VULKAN_API_H
