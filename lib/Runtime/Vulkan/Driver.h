// The Vulkan back end.

#ifndef MULTIRAMP_LIB_RUNTIME_VULKAN_DRIVER_H
#define MULTIRAMP_LIB_RUNTIME_VULKAN_DRIVER_H

#include "lib/Runtime/Common/DriverStart.h"
#include "lib/Runtime/Vulkan/Instance.h"
#include "multiramp/Backend.h"

namespace multiramp::vulkan {

/// Starts Vulkan on first use, once: a failure is remembered.
class Driver : public backend::Driver {
public:
  explicit Driver(std::string library = "libvulkan.so.1")
      : library(std::move(library)) {}
  /// With a loader that is already in the process.
  explicit Driver(PFN_vkGetInstanceProcAddr getAddress)
      : getAddress(getAddress) {}

  Result<std::vector<DeviceInfo>> listDevices() override;
  /// Knows the option "staging": "always" stages transfers on any device.
  Result<std::unique_ptr<backend::Backend>>
  open(unsigned index, const DeviceOptions &options) override;

private:
  using Started = Result<std::shared_ptr<const Instance>>;
  Started start();
  Started startFromLibrary() const;

  std::string library;
  PFN_vkGetInstanceProcAddr getAddress = nullptr;
  runtime::DriverStart<std::shared_ptr<const Instance>> started;
};

} // namespace multiramp::vulkan

#endif // MULTIRAMP_LIB_RUNTIME_VULKAN_DRIVER_H
