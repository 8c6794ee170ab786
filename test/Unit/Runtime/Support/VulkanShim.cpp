#include "test/Unit/Runtime/Support/VulkanShim.h"

#include <algorithm>
#include <tuple>

#include <dlfcn.h>

namespace multiramp::test {
namespace {

VulkanShim *shim;

void observe(std::string_view name, void *out) {
  if (name.starts_with("vkCreate") || name == "vkAllocateMemory")
    ++shim->liveObjects;
  if (name.starts_with("vkDestroy") || name == "vkFreeMemory")
    --shim->liveObjects;
  if (auto edit = shim->edits.find(name); edit != shim->edits.end() && out)
    edit->second(out);
}

template <typename T>
void *asOutput(T value) {
  if constexpr (std::is_convertible_v<T, void *>)
    return static_cast<void *>(value);
  else
    return nullptr;
}

/// `Member` tells functions of one type apart.
template <auto Member, typename Function>
struct Hook;

template <auto Member, typename R, typename... Args>
struct Hook<Member, R (*)(Args...)> {
  static R call(Args... args) {
    shim->calls.push_back(name);
    if constexpr (std::is_same_v<R (*)(Args...), PFN_vkCreateInstance>)
      shim->instanceFlags = std::get<0>(std::tuple(args...))->flags;
    void *out = std::array{asOutput(args)...}.back();
    if constexpr (std::is_same_v<R, VkResult>) {
      VkResult code = shim->inject ? shim->inject(name) : VK_SUCCESS;
      if (code == VK_SUCCESS)
        code = real(args...);
      if (code >= 0)
        observe(name, out);
      return code;
    } else if constexpr (std::is_void_v<R>) {
      real(args...);
      observe(name, out);
    } else {
      return real(args...);
    }
  }

  static PFN_vkVoidFunction install(std::string_view function,
                                    PFN_vkVoidFunction address) {
    name = function;
    real = reinterpret_cast<R (*)(Args...)>(address);
    return reinterpret_cast<PFN_vkVoidFunction>(call);
  }

  static inline std::string_view name;
  static inline R (*real)(Args...);
};

#define HOOK(function)                                                         \
  if (name == #function)                                                       \
    return Hook<&Api::function, PFN_##function>::install(#function, address);

PFN_vkGetDeviceProcAddr realGetDeviceAddress;

PFN_vkVoidFunction getDeviceAddress(VkDevice device, const char *text) {
  using Api = vulkan::DeviceApi;
  std::string_view name = text;
  PFN_vkVoidFunction address = realGetDeviceAddress(device, text);
  MULTIRAMP_VK_DEVICE_FUNCTIONS(HOOK)
  return address;
}

} // namespace

VulkanShim::VulkanShim() { shim = this; }
VulkanShim::~VulkanShim() { shim = nullptr; }

PFN_vkVoidFunction VulkanShim::getAddress(VkInstance instance,
                                          const char *text) {
  static void *loader = dlopen("libvulkan.so.1", RTLD_NOW);
  if (!loader)
    return nullptr;
  PFN_vkVoidFunction address = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
      dlsym(loader, "vkGetInstanceProcAddr"))(instance, text);
  using Api = vulkan::InstanceApi;
  std::string_view name = text;
  if (name == "vkGetDeviceProcAddr") {
    realGetDeviceAddress = reinterpret_cast<PFN_vkGetDeviceProcAddr>(address);
    return reinterpret_cast<PFN_vkVoidFunction>(getDeviceAddress);
  }
  MULTIRAMP_VK_GLOBAL_FUNCTIONS(HOOK)
  MULTIRAMP_VK_INSTANCE_FUNCTIONS(HOOK)
  return address;
}

int64_t VulkanShim::count(std::string_view function) const {
  return std::ranges::count(calls, function);
}

} // namespace multiramp::test
