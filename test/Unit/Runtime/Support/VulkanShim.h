// Stands between the Vulkan back end and the real loader, to watch its calls,
// to make them fail and to change what the device reports.

#ifndef MULTIRAMP_TEST_UNIT_RUNTIME_SUPPORT_VULKANSHIM_H
#define MULTIRAMP_TEST_UNIT_RUNTIME_SUPPORT_VULKANSHIM_H

#include "lib/Runtime/Vulkan/Api.h"

#include <functional>
#include <map>
#include <string>

namespace multiramp::test {

/// One exists at a time, for one thread.
class VulkanShim {
public:
  VulkanShim();
  ~VulkanShim();

  static VKAPI_ATTR PFN_vkVoidFunction getAddress(VkInstance instance,
                                                  const char *name);

  /// Has `change` edit what `function` writes through its last parameter.
  template <typename T>
  void edit(const std::string &function,
            const std::function<void(T &)> &change) {
    edits[function] = [change](void *out) { change(*static_cast<T *>(out)); };
  }
  int64_t count(std::string_view function) const;

  /// Asked before each call that can fail; an error replaces the call.
  std::function<VkResult(std::string_view function)> inject;
  std::map<std::string, std::function<void(void *)>, std::less<>> edits;
  std::vector<std::string_view> calls;
  VkInstanceCreateFlags instanceFlags = 0;
  /// Made and not destroyed.
  int64_t liveObjects = 0;
};

} // namespace multiramp::test

#endif // MULTIRAMP_TEST_UNIT_RUNTIME_SUPPORT_VULKANSHIM_H
