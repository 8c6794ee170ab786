#include "lib/Runtime/Vulkan/Adapter.h"

#include <algorithm>

namespace multiramp::vulkan {

/// lavapipe's `LP_MAX_TGSI_LOOP_ITERATIONS`.
static constexpr int64_t kLavapipeLoopIterations = 65535;

VkPhysicalDeviceFeatures2 *FeatureChain::link() {
  core.pNext = &v11;
  v11.pNext = &v12;
  maintenance4.pNext = hasAtomicFloat ? &atomicFloat : nullptr;
  sizeControl.pNext = hasMaintenance4 ? &maintenance4 : maintenance4.pNext;
  v12.pNext = hasSizeControl ? &sizeControl : sizeControl.pNext;
  return &core;
}

/// The rest, such as robust buffer access, would only cost time.
static FeatureChain keepComputeFeatures(const FeatureChain &all) {
  FeatureChain kept;
#define KEEP(member) kept.member = all.member
  KEEP(hasSizeControl);
  KEEP(hasMaintenance4);
  KEEP(hasAtomicFloat);
  KEEP(core.features.shaderInt16);
  KEEP(core.features.shaderInt64);
  KEEP(core.features.shaderFloat64);
  KEEP(v11.storageBuffer16BitAccess);
  KEEP(v11.uniformAndStorageBuffer16BitAccess);
  KEEP(v11.storagePushConstant16);
  KEEP(v11.variablePointers);
  KEEP(v11.variablePointersStorageBuffer);
  KEEP(v12.bufferDeviceAddress);
  KEEP(v12.scalarBlockLayout);
  KEEP(v12.shaderBufferInt64Atomics);
  KEEP(v12.shaderSharedInt64Atomics);
  KEEP(v12.shaderFloat16);
  KEEP(v12.shaderInt8);
  KEEP(v12.shaderSubgroupExtendedTypes);
  KEEP(v12.storageBuffer8BitAccess);
  KEEP(v12.uniformAndStorageBuffer8BitAccess);
  KEEP(v12.storagePushConstant8);
  KEEP(v12.vulkanMemoryModel);
  KEEP(v12.vulkanMemoryModelDeviceScope);
  KEEP(sizeControl.subgroupSizeControl);
  KEEP(sizeControl.computeFullSubgroups);
  KEEP(maintenance4.maintenance4);
  KEEP(atomicFloat.shaderBufferFloat32AtomicAdd);
  KEEP(atomicFloat.shaderBufferFloat64AtomicAdd);
#undef KEEP
  // With the memory model but not its device scope, atomics would be invalid.
  kept.v12.vulkanMemoryModel &= kept.v12.vulkanMemoryModelDeviceScope;
  return kept;
}

static Result<void> queryExtensions(const InstanceApi &api, Adapter &adapter) {
  MULTIRAMP_LET(all, enumerate<VkExtensionProperties>([&](auto... out) {
                  return MULTIRAMP_VK(api, vkEnumerateDeviceExtensionProperties,
                                      adapter.handle, nullptr, out...);
                }));
  auto enableIfPresent = [&](const char *name) {
    if (hasExtension(all, name))
      adapter.extensions.push_back(name);
    return hasExtension(all, name);
  };
  // A device that lists this extension requires it to be enabled.
  enableIfPresent("VK_KHR_portability_subset");
  bool isVulkan13 = adapter.properties.apiVersion >= VK_API_VERSION_1_3;
  adapter.features.hasSizeControl =
      isVulkan13 ||
      enableIfPresent(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
  adapter.features.hasMaintenance4 =
      isVulkan13 || enableIfPresent(VK_KHR_MAINTENANCE_4_EXTENSION_NAME);
  adapter.features.hasAtomicFloat =
      enableIfPresent(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME);
  return {};
}

static void queryCapabilities(const InstanceApi &api, Adapter &adapter) {
  VkPhysicalDeviceProperties2 chain{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &adapter.v11};
  adapter.v11.pNext = &adapter.v12;
  adapter.v12.pNext =
      adapter.features.hasSizeControl ? &adapter.sizeControl : nullptr;
  api.vkGetPhysicalDeviceProperties2(adapter.handle, &chain);
  adapter.v11.pNext = adapter.v12.pNext = nullptr;

  FeatureChain all = adapter.features;
  api.vkGetPhysicalDeviceFeatures2(adapter.handle, all.link());
  adapter.features = keepComputeFeatures(all);
  api.vkGetPhysicalDeviceMemoryProperties(adapter.handle, &adapter.memory);
}

static Result<void> pickQueueFamily(const InstanceApi &api, Adapter &adapter) {
  MULTIRAMP_LET(families, enumerate<VkQueueFamilyProperties>([&](auto... out) {
                  api.vkGetPhysicalDeviceQueueFamilyProperties(adapter.handle,
                                                               out...);
                  return Result<void>();
                }));
  for (uint32_t index = 0; index < families.size(); ++index) {
    if (families[index].queueFlags & VK_QUEUE_COMPUTE_BIT) {
      adapter.queueFamily = index;
      adapter.timestampBits = families[index].timestampValidBits;
      return {};
    }
  }
  return makeError("it has no compute queue");
}

bool Adapter::canRequireSubgroupWidth() const {
  return features.sizeControl.subgroupSizeControl &&
         (sizeControl.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT);
}

/// A driver that may vary the width, and cannot be told not to, gives none.
static int64_t getGuaranteedSubgroupWidth(const Adapter &adapter) {
  const VkPhysicalDeviceVulkan11Properties &v11 = adapter.v11;
  bool isFixed = adapter.sizeControl.minSubgroupSize == v11.subgroupSize &&
                 adapter.sizeControl.maxSubgroupSize == v11.subgroupSize;
  bool isSupported =
      (v11.subgroupSupportedStages & VK_SHADER_STAGE_COMPUTE_BIT) &&
      (v11.subgroupSupportedOperations & VK_SUBGROUP_FEATURE_BASIC_BIT);
  return isSupported && (isFixed || adapter.canRequireSubgroupWidth())
             ? v11.subgroupSize
             : 0;
}

static DeviceLimits getLimits(const Adapter &adapter) {
  const VkPhysicalDeviceLimits &vk = adapter.properties.limits;
  DeviceLimits limits;
  for (size_t axis = 0; axis < 3; ++axis) {
    limits.maxGroupSize[axis] = vk.maxComputeWorkGroupSize[axis];
    limits.maxGroupCount[axis] = vk.maxComputeWorkGroupCount[axis];
  }
  // Our kernels lay every group out along x.
  limits.maxGroupItems = std::min(vk.maxComputeWorkGroupInvocations,
                                  vk.maxComputeWorkGroupSize[0]);
  limits.maxLocalBytes = vk.maxComputeSharedMemorySize;
  limits.maxBufferBytes =
      std::min<uint64_t>(adapter.v11.maxMemoryAllocationSize, INT64_MAX);
  limits.subgroupWidth = getGuaranteedSubgroupWidth(adapter);
  if (adapter.v12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE)
    limits.maxLoopIterations = kLavapipeLoopIterations;
  return limits;
}

static FeatureSet getFeatures(const Adapter &adapter) {
  const VkPhysicalDeviceFeatures &core = adapter.features.core.features;
  const VkPhysicalDeviceVulkan12Features &v12 = adapter.features.v12;
  bool hasSubgroups = adapter.info.limits.subgroupWidth != 0;
  bool shuffles = hasSubgroups && (adapter.v11.subgroupSupportedOperations &
                                   VK_SUBGROUP_FEATURE_SHUFFLE_BIT);
  bool shufflesAll = shuffles && v12.shaderSubgroupExtendedTypes;
  const std::pair<Feature, bool> table[] = {
      {Feature::Int8, v12.shaderInt8},
      {Feature::Int16, core.shaderInt16},
      {Feature::Float16, v12.shaderFloat16},
      {Feature::Float64, core.shaderFloat64},
      {Feature::Storage8, v12.storageBuffer8BitAccess},
      {Feature::Storage16, adapter.features.v11.storageBuffer16BitAccess},
      {Feature::Atomics32, true},
      {Feature::Atomics64,
       v12.shaderBufferInt64Atomics && v12.shaderSharedInt64Atomics},
      {Feature::BufferAtomics64, v12.shaderBufferInt64Atomics},
      {Feature::LocalAtomics64, v12.shaderSharedInt64Atomics},
      {Feature::Subgroups, hasSubgroups},
      {Feature::Shuffle8, shufflesAll && v12.shaderInt8},
      {Feature::Shuffle16, shufflesAll && core.shaderInt16},
      {Feature::Shuffle32, shuffles},
      {Feature::Shuffle64, shufflesAll},
  };
  FeatureSet features;
  for (auto [feature, isPresent] : table)
    if (isPresent)
      features.add(feature);
  return features;
}

static Result<void> complete(const InstanceApi &api, Adapter &adapter) {
  uint32_t version = adapter.properties.apiVersion;
  if (version < VK_API_VERSION_1_2)
    return makeError("it has Vulkan {}.{}, and 1.2 is needed",
                     VK_API_VERSION_MAJOR(version),
                     VK_API_VERSION_MINOR(version));
  MULTIRAMP_TRY(queryExtensions(api, adapter));
  queryCapabilities(api, adapter);
  if (!adapter.features.v12.bufferDeviceAddress)
    return makeError("it lacks bufferDeviceAddress");
  if (!adapter.features.core.features.shaderInt64)
    return makeError("it lacks shaderInt64");
  MULTIRAMP_TRY(pickQueueFamily(api, adapter));
  adapter.info.limits = getLimits(adapter);
  adapter.info.features = getFeatures(adapter);
  return {};
}

Result<Adapter> Adapter::query(const InstanceApi &api,
                               VkPhysicalDevice handle) {
  Adapter adapter{handle};
  api.vkGetPhysicalDeviceProperties(handle, &adapter.properties);
  adapter.info = {.backend = "vulkan",
                  .name = adapter.properties.deviceName,
                  .target = "vulkan"};
  if (Result<void> completed = complete(api, adapter); !completed)
    return makeError("{} is unusable: {}", adapter.info.name,
                     completed.error().message);
  return adapter;
}

} // namespace multiramp::vulkan
