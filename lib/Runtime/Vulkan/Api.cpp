#include "lib/Runtime/Vulkan/Api.h"

#include <algorithm>

namespace multiramp::vulkan {

static std::string_view getName(VkResult code) {
  switch (code) {
#define CASE(name)                                                             \
  case name:                                                                   \
    return #name
    CASE(VK_NOT_READY);
    CASE(VK_TIMEOUT);
    CASE(VK_ERROR_OUT_OF_HOST_MEMORY);
    CASE(VK_ERROR_OUT_OF_DEVICE_MEMORY);
    CASE(VK_ERROR_INITIALIZATION_FAILED);
    CASE(VK_ERROR_DEVICE_LOST);
    CASE(VK_ERROR_MEMORY_MAP_FAILED);
    CASE(VK_ERROR_LAYER_NOT_PRESENT);
    CASE(VK_ERROR_EXTENSION_NOT_PRESENT);
    CASE(VK_ERROR_FEATURE_NOT_PRESENT);
    CASE(VK_ERROR_INCOMPATIBLE_DRIVER);
    CASE(VK_ERROR_TOO_MANY_OBJECTS);
    CASE(VK_ERROR_FRAGMENTED_POOL);
    CASE(VK_ERROR_UNKNOWN);
    CASE(VK_ERROR_OUT_OF_POOL_MEMORY);
    CASE(VK_ERROR_FRAGMENTATION);
    CASE(VK_ERROR_VALIDATION_FAILED_EXT);
    CASE(VK_ERROR_INVALID_SHADER_NV);
#undef CASE
  default:
    return "an unknown result";
  }
}

Error makeVulkanError(const char *function, VkResult code) {
  return makeError("{} failed with {} ({})", function, getName(code),
                   static_cast<int>(code));
}

#define LOAD(name)                                                             \
  (name) = reinterpret_cast<PFN_##name>(getAddress(owner, #name));             \
  if (!(name))                                                                 \
    return makeError("the Vulkan driver lacks {}", #name);

Result<void> InstanceApi::loadGlobal(PFN_vkGetInstanceProcAddr getAddress) {
  VkInstance owner = VK_NULL_HANDLE;
  MULTIRAMP_VK_GLOBAL_FUNCTIONS(LOAD)
  return {};
}

Result<void> InstanceApi::load(PFN_vkGetInstanceProcAddr getAddress,
                               VkInstance owner) {
  MULTIRAMP_VK_INSTANCE_FUNCTIONS(LOAD)
  return {};
}

Result<void> DeviceApi::load(PFN_vkGetDeviceProcAddr getAddress,
                             VkDevice owner) {
  MULTIRAMP_VK_DEVICE_FUNCTIONS(LOAD)
  return {};
}

#undef LOAD

template <typename R, typename... Args>
static void disconnectFunction(R (*&function)(Args...)) {
  function = [](Args...) -> R {
    if constexpr (std::is_same_v<R, VkResult>)
      return VK_ERROR_DEVICE_LOST;
    else
      return R();
  };
}

void DeviceApi::disconnect() {
#define DISCONNECT(name) disconnectFunction(name);
  MULTIRAMP_VK_DEVICE_FUNCTIONS(DISCONNECT)
#undef DISCONNECT
}

bool hasExtension(std::span<const VkExtensionProperties> extensions,
                  std::string_view name) {
  return std::ranges::any_of(extensions, [&](const auto &extension) {
    return name == extension.extensionName;
  });
}

} // namespace multiramp::vulkan
