#include "lib/Runtime/HIP/Library.h"

#include <algorithm>
#include <cstring>

namespace multiramp::hip {
namespace {

using vendor::Handle;

/// HIP has a current device instead of a context, so a handle is its number.
Handle toHandle(intptr_t device) { return reinterpret_cast<Handle>(device); }
int toDevice(Handle handle) { return reinterpret_cast<intptr_t>(handle); }

template <size_t N>
std::string readText(const char (&text)[N]) {
  return {text, strnlen(text, N)};
}

DeviceLimits getLimits(const Properties &properties) {
  DeviceLimits limits{
      .maxGroupItems = properties.maxThreadsPerBlock,
      .maxLocalBytes = static_cast<int64_t>(properties.sharedMemPerBlock),
      .maxBufferBytes = static_cast<int64_t>(properties.totalGlobalMem),
      .subgroupWidth = properties.warpSize};
  for (size_t axis = 0; axis < 3; ++axis) {
    int64_t size = std::max(properties.maxThreadsDim[axis], 1);
    limits.maxGroupSize[axis] = size;
    // The work-items along an axis must fit in 32 bits, at any group size.
    limits.maxGroupCount[axis] =
        std::min<int64_t>({properties.maxGridSize[axis], UINT32_MAX / size,
                           axis == 0 ? INT32_MAX : UINT16_MAX});
  }
  return limits;
}

class HipLibrary : public vendor::VendorLibrary {
public:
  explicit HipLibrary(std::vector<std::string> files)
      : vendor::VendorLibrary("hip", std::move(files)) {}

  Result<Handle> retainContext(int device) const override {
    return toHandle(device);
  }
  void releaseContext(int) const override {}

  Result<Handle> enter(Handle context) const override {
    int previous = 0;
    MULTIRAMP_TRY(call(getDevice, &previous));
    MULTIRAMP_TRY(call(setDevice, toDevice(context)));
    return toHandle(previous);
  }

  void leave(Handle entered) const override {
    (void)call(setDevice, toDevice(entered));
  }

  bool canRun(std::string_view target,
              std::string_view deviceTarget) const override {
    return target == deviceTarget;
  }

  Result<Handle> load(const std::string &code) const override {
    Handle module = nullptr;
    MULTIRAMP_TRY(call(loadModule, &module, code.data(), 0, nullptr, nullptr));
    return module;
  }

  Result<int> getBestGroupItems(Handle kernel) const override {
    int groups = 0, items = 0;
    MULTIRAMP_TRY(call(getOccupancy, &groups, &items, kernel, 0, 0));
    return items;
  }

  uintptr_t getLaunchEndMark() const override { return kLaunchEndMark; }

private:
  Result<void> findFunctions() override {
#define FIND(name, symbol, ...) MULTIRAMP_TRY(find(name, #symbol));
#define FIND_SHARED(name, cuda, symbol, ...) FIND(name, symbol, )
    MULTIRAMP_VENDOR_FUNCTIONS(FIND_SHARED)
    MULTIRAMP_HIP_FUNCTIONS(FIND)
#undef FIND_SHARED
#undef FIND
    MULTIRAMP_TRY(find(peekAtLastError, "hipPeekAtLastError"));
    MULTIRAMP_TRY(find(takeLastError, "hipGetLastError"));
    return find(getErrorName, "hipGetErrorName");
  }

  Result<DeviceInfo> describe(int device) const override {
    Properties properties{};
    MULTIRAMP_TRY(call(getProperties, &properties, device));
    // As in "gfx90a:sramecc+:xnack-". Our code suits either setting of those.
    std::string chip = readText(properties.gcnArchName);
    return DeviceInfo{.name = readText(properties.name),
                      .target = chip.substr(0, chip.find(':')),
                      .limits = getLimits(properties)};
  }

  const char *findStatusName(int status) const override {
    return getErrorName.pointer(status);
  }

  /// HIP keeps a thread's last error until it is read, and the embedder would
  /// take ours for its own. Not every release keeps "not ready", so an error
  /// other than `status` is the embedder's, and stays.
  void clearFailure(int status) const override {
    if (peekAtLastError.pointer() == status)
      takeLastError.pointer();
  }

  MULTIRAMP_HIP_FUNCTIONS(MULTIRAMP_VENDOR_DECLARE)
  vendor::DriverFunction<int()> peekAtLastError;
  vendor::DriverFunction<int()> takeLastError;
  vendor::DriverFunction<const char *(int)> getErrorName;
};

} // namespace

std::shared_ptr<vendor::VendorLibrary>
createLibrary(std::vector<std::string> files) {
  return std::make_shared<HipLibrary>(std::move(files));
}

} // namespace multiramp::hip
