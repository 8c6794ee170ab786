// A physical device: what it has, and what we make of that.

#ifndef MULTIRAMP_LIB_RUNTIME_VULKAN_ADAPTER_H
#define MULTIRAMP_LIB_RUNTIME_VULKAN_ADAPTER_H

#include "lib/Runtime/Vulkan/Api.h"
#include "multiramp/DeviceInfo.h"

namespace multiramp::vulkan {

/// Copies are linked afresh by `link`.
struct FeatureChain {
  VkPhysicalDeviceFeatures2 *link();

  /// Which of the optional structs the device knows.
  bool hasSizeControl = false;
  bool hasMaintenance4 = false;
  bool hasAtomicFloat = false;

  VkPhysicalDeviceFeatures2 core{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDeviceVulkan11Features v11{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceVulkan12Features v12{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceSubgroupSizeControlFeatures sizeControl{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES};
  VkPhysicalDeviceMaintenance4Features maintenance4{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_FEATURES};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomicFloat{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT};
};

struct Adapter {
  /// Fails, saying why, for a device that cannot run our kernels.
  static Result<Adapter> query(const InstanceApi &api, VkPhysicalDevice handle);

  /// Whether a pipeline can ask for sub-groups of the reported width.
  bool canRequireSubgroupWidth() const;

  VkPhysicalDevice handle = VK_NULL_HANDLE;
  DeviceInfo info;

  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceVulkan11Properties v11{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): an output
  VkPhysicalDeviceVulkan12Properties v12{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
  VkPhysicalDeviceSubgroupSizeControlProperties sizeControl{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
  VkPhysicalDeviceMemoryProperties memory{};

  /// What a device is opened with.
  FeatureChain features;
  std::vector<const char *> extensions;
  uint32_t queueFamily = 0;
  uint32_t timestampBits = 0;
};

} // namespace multiramp::vulkan

#endif // MULTIRAMP_LIB_RUNTIME_VULKAN_ADAPTER_H
