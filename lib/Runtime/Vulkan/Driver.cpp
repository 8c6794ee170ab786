#include "lib/Runtime/Vulkan/Driver.h"

#include "lib/Runtime/Vulkan/Stream.h"

#include <dlfcn.h>

namespace multiramp::vulkan {
namespace {

class VulkanBackend : public backend::Backend {
public:
  VulkanBackend(std::unique_ptr<Context> context, Placement placement)
      : context(std::move(context)), placement(placement),
        frames(*this->context) {}

  DeviceInfo getInfo() const override { return context->adapter.info; }
  Result<void> checkNotLost() const override { return context->checkNotLost(); }

  Result<std::unique_ptr<backend::Memory>>
  allocate(int64_t bytes, backend::MemoryKind kind) override {
    bool isStaging = kind == backend::MemoryKind::Staging;
    MULTIRAMP_LET(memory,
                  Memory::allocate(*context, bytes,
                                   isStaging ? Placement::Mapped : placement));
    return {std::move(memory)};
  }

  Result<std::unique_ptr<backend::Module>>
  load(const Artifact &artifact, const LoadOptions &options) override {
    MULTIRAMP_TRY(backend::checkOptions(options.backend));
    return Module::load(*context, artifact);
  }

  Result<std::unique_ptr<backend::Stream>>
  createStream(const BackendOptions &options) override {
    MULTIRAMP_TRY(backend::checkOptions(options));
    return {std::make_unique<Stream>(frames)};
  }

private:
  std::unique_ptr<Context> context;
  Placement placement;
  FramePool frames;
};

Result<Placement> parsePlacement(const BackendOptions &options) {
  MULTIRAMP_TRY(backend::checkOptions(options, {"staging"}));
  auto staging = options.find("staging");
  if (staging == options.end() || staging->second == "auto")
    return Placement::Fastest;
  if (staging->second == "always")
    return Placement::Unmapped;
  return makeError("the option staging is '{}', but must be auto or always",
                   staging->second);
}

} // namespace

/// After a successful start the library stays, since devices may outlive this.
Driver::Started Driver::startFromLibrary() const {
  void *handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle)
    return makeError("cannot load the Vulkan loader: {}", dlerror());
  auto entry = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
      dlsym(handle, "vkGetInstanceProcAddr"));
  Started instance = entry
                         ? Instance::create(entry)
                         : makeError("{} lacks vkGetInstanceProcAddr", library);
  if (!instance)
    dlclose(handle);
  return instance;
}

Driver::Started Driver::start() {
  return started.get("vulkan", [&] {
    return getAddress ? Instance::create(getAddress) : startFromLibrary();
  });
}

Result<std::vector<DeviceInfo>> Driver::listDevices() {
  MULTIRAMP_LET(instance, start());
  std::vector<DeviceInfo> devices;
  for (const Adapter &adapter : instance->adapters)
    devices.push_back(adapter.info);
  return devices;
}

Result<std::unique_ptr<backend::Backend>>
Driver::open(unsigned index, const DeviceOptions &options) {
  MULTIRAMP_LET(placement, parsePlacement(options.backend));
  MULTIRAMP_LET(instance, start());
  MULTIRAMP_LET(context, Context::open(instance, index));
  return {std::make_unique<VulkanBackend>(std::move(context), placement)};
}

} // namespace multiramp::vulkan
