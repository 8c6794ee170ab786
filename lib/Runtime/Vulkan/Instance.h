// A Vulkan instance and its usable devices.

#ifndef MULTIRAMP_LIB_RUNTIME_VULKAN_INSTANCE_H
#define MULTIRAMP_LIB_RUNTIME_VULKAN_INSTANCE_H

#include "lib/Runtime/Vulkan/Adapter.h"

#include <memory>

namespace multiramp::vulkan {

struct Instance {
  /// Fails unless there is a usable device.
  static Result<std::shared_ptr<const Instance>>
  create(PFN_vkGetInstanceProcAddr getAddress);
  ~Instance();

  InstanceApi api;
  VkInstance handle = VK_NULL_HANDLE;
  /// Discrete GPUs first, software last.
  std::vector<Adapter> adapters;
};

} // namespace multiramp::vulkan

#endif // MULTIRAMP_LIB_RUNTIME_VULKAN_INSTANCE_H
