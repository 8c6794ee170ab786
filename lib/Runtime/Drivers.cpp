// The built-in back ends. Their drivers are the runtime's only process-wide
// state: each remembers a start-up that failed.

#include "lib/Runtime/CPU/Driver.h"
#include "lib/Runtime/CUDA/Library.h"
#include "lib/Runtime/HIP/Library.h"
#include "lib/Runtime/Vendor/Driver.h"
#include "lib/Runtime/Vulkan/Driver.h"
#include "lib/Support/Errors.h"
#include "multiramp/Device.h"

namespace multiramp {
namespace {

struct CudaDriver : vendor::VendorDriver {
  CudaDriver() : VendorDriver(cuda::createLibrary()) {}
};

struct HipDriver : vendor::VendorDriver {
  HipDriver() : VendorDriver(hip::createLibrary()) {}
};

/// Never destroyed: at exit, the libraries behind it may be gone.
template <typename Driver>
backend::Driver &getDriver() {
  static Driver &driver = *new Driver;
  return driver;
}

struct BuiltIn {
  std::string_view name;
  backend::Driver &(*getDriver)();
};

constexpr BuiltIn kBuiltIns[] = {
    {"cpu", getDriver<cpu::CpuDriver>},
    {"vulkan", getDriver<vulkan::Driver>},
    {"cuda", getDriver<CudaDriver>},
    {"hip", getDriver<HipDriver>},
};

} // namespace

std::vector<std::string> Device::getBackendNames() {
  std::vector<std::string> names;
  for (const BuiltIn &builtIn : kBuiltIns)
    names.emplace_back(builtIn.name);
  return names;
}

Result<backend::Driver *> backend::findDriver(std::string_view name) {
  std::string names;
  for (const BuiltIn &builtIn : kBuiltIns) {
    if (builtIn.name == name)
      return &builtIn.getDriver();
    names += fmt::format("{}{}", names.empty() ? "" : ", ", builtIn.name);
  }
  return makeError("unknown device '{}'; the back ends are {}", name, names);
}

} // namespace multiramp
