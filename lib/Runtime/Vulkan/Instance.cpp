#include "lib/Runtime/Vulkan/Instance.h"

#include <algorithm>

namespace multiramp::vulkan {

static Result<VkInstance> createHandle(const InstanceApi &api) {
  uint32_t version = 0;
  MULTIRAMP_TRY(MULTIRAMP_VK(api, vkEnumerateInstanceVersion, &version));
  if (version < VK_API_VERSION_1_2)
    return makeError("the Vulkan loader is older than 1.2");
  MULTIRAMP_LET(extensions, enumerate<VkExtensionProperties>([&](auto... out) {
                  return MULTIRAMP_VK(api,
                                      vkEnumerateInstanceExtensionProperties,
                                      nullptr, out...);
                }));

  VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                .pEngineName = "MultiRamp",
                                .apiVersion = VK_API_VERSION_1_3};
  VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                            .pApplicationInfo = &application};
  // Without this the loader hides drivers of the portability subset.
  const char *portability = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
  if (hasExtension(extensions, portability)) {
    info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    info.enabledExtensionCount = 1;
    info.ppEnabledExtensionNames = &portability;
  }
  VkInstance handle = VK_NULL_HANDLE;
  VkResult code = api.vkCreateInstance(&info, nullptr, &handle);
  if (code == VK_SUCCESS)
    return handle;
  return makeError("{}{}",
                   code == VK_ERROR_INCOMPATIBLE_DRIVER
                       ? "no Vulkan driver is installed: "
                       : "",
                   makeVulkanError("vkCreateInstance", code).message);
}

static int getRank(const Adapter &adapter) {
  switch (adapter.properties.deviceType) {
  case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
    return 0;
  case VK_PHYSICAL_DEVICE_TYPE_CPU:
    return 2;
  default:
    return 1;
  }
}

static Result<std::vector<Adapter>> findAdapters(const InstanceApi &api,
                                                 VkInstance instance) {
  auto handles = enumerate<VkPhysicalDevice>([&](auto... out) {
    return MULTIRAMP_VK(api, vkEnumeratePhysicalDevices, instance, out...);
  });
  // This is how the loader says that no driver has a device.
  if (!handles)
    return makeError("found no Vulkan device: {}", handles.error().message);
  std::vector<Adapter> adapters;
  std::string reasons;
  for (VkPhysicalDevice handle : *handles) {
    if (Result<Adapter> adapter = Adapter::query(api, handle))
      adapters.insert(
          std::ranges::upper_bound(adapters, getRank(*adapter), {}, getRank),
          *adapter);
    else
      reasons += "; " + adapter.error().message;
  }
  if (adapters.empty())
    return makeError("found no Vulkan device{}", reasons);
  for (size_t index = 0; index < adapters.size(); ++index)
    adapters[index].info.index = index;
  return adapters;
}

Result<std::shared_ptr<const Instance>>
Instance::create(PFN_vkGetInstanceProcAddr getAddress) {
  auto instance = std::make_shared<Instance>();
  MULTIRAMP_TRY(instance->api.loadGlobal(getAddress));
  MULTIRAMP_LET(handle, createHandle(instance->api));
  instance->handle = handle;
  MULTIRAMP_TRY(instance->api.load(getAddress, handle));
  MULTIRAMP_LET(adapters, findAdapters(instance->api, handle));
  instance->adapters = std::move(adapters);
  return {std::move(instance)};
}

Instance::~Instance() {
  if (api.vkDestroyInstance)
    api.vkDestroyInstance(handle, nullptr);
}

} // namespace multiramp::vulkan
