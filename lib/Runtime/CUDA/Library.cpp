#include "lib/Runtime/CUDA/Library.h"

#include <algorithm>
#include <charconv>

namespace multiramp::cuda {
namespace {

using vendor::Handle;

/// 90 of "sm_90a".
int getNumber(std::string_view target) {
  std::string digits(target.substr(target.find('_') + 1));
  int number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

class CudaLibrary : public vendor::VendorLibrary {
public:
  explicit CudaLibrary(std::vector<std::string> files)
      : vendor::VendorLibrary("cuda", std::move(files)) {}

  Result<Handle> retainContext(int index) const override {
    MULTIRAMP_LET(device, findDevice(index));
    Handle context = nullptr;
    MULTIRAMP_TRY(call(retainPrimary, &context, device));
    return context;
  }

  void releaseContext(int index) const override {
    if (Result<int> device = findDevice(index))
      (void)call(releasePrimary, *device);
  }

  Result<Handle> enter(Handle context) const override {
    MULTIRAMP_TRY(call(pushContext, context));
    return context;
  }

  void leave(Handle entered) const override {
    (void)call(popContext, &entered);
  }

  /// The driver compiles PTX for any later chip. It judges a suffix itself.
  bool canRun(std::string_view target,
              std::string_view deviceTarget) const override {
    return getNumber(target) <= getNumber(deviceTarget);
  }

  Result<Handle> load(const std::string &code) const override {
    char log[2048] = {};
    int options[] = {ErrorLog, ErrorLogBytes};
    void *values[] = {log, reinterpret_cast<void *>(sizeof log - 1)};
    Handle module = nullptr;
    Result<void> loaded = call(loadModule, &module, code.c_str(),
                               std::size(options), options, values);
    if (!loaded)
      return makeError("{}{}{}", loaded.error().message, *log ? "\n" : "", log);
    return module;
  }

  Result<int> getBestGroupItems(Handle kernel) const override {
    int groups = 0, items = 0;
    MULTIRAMP_TRY(call(getOccupancy, &groups, &items, kernel, nullptr, 0, 0));
    return items;
  }

  uintptr_t getLaunchEndMark() const override { return kLaunchEndMark; }

private:
  Result<void> findFunctions() override {
#define FIND(name, symbol, ...) MULTIRAMP_TRY(find(name, #symbol));
    MULTIRAMP_VENDOR_FUNCTIONS(FIND)
    MULTIRAMP_CUDA_FUNCTIONS(FIND)
#undef FIND
    return {};
  }

  Result<int> findDevice(int index) const {
    int device = 0;
    MULTIRAMP_TRY(call(getDevice, &device, index));
    return device;
  }

  Result<DeviceInfo> describe(int index) const override {
    MULTIRAMP_LET(device, findDevice(index));
    char name[256] = {};
    size_t totalBytes = 0;
    MULTIRAMP_TRY(call(getName, name, sizeof name - 1, device));
    MULTIRAMP_TRY(call(getTotalMemory, &totalBytes, device));

    DeviceLimits limits{.maxBufferBytes = static_cast<int64_t>(totalBytes)};
    int64_t major = 0, minor = 0;
    std::vector<std::pair<int, int64_t *>> queries = {
        {MaxThreadsPerBlock, &limits.maxGroupItems},
        {MaxSharedMemoryPerBlock, &limits.maxLocalBytes},
        {WarpSize, &limits.subgroupWidth},
        {ComputeCapabilityMajor, &major},
        {ComputeCapabilityMinor, &minor}};
    for (int axis = 0; axis < 3; ++axis) {
      queries.emplace_back(MaxBlockDimX + axis, &limits.maxGroupSize[axis]);
      queries.emplace_back(MaxGridDimX + axis, &limits.maxGroupCount[axis]);
    }
    for (auto [attribute, place] : queries) {
      int value = 0;
      MULTIRAMP_TRY(call(getAttribute, &value, attribute, device));
      *place = value;
    }
    return DeviceInfo{.name = name,
                      .target = fmt::format("sm_{}{}", major, minor),
                      .limits = limits};
  }

  const char *findStatusName(int status) const override {
    const char *name = nullptr;
    return getErrorName.pointer(status, &name) == 0 ? name : nullptr;
  }

  bool needsRestart(int status) const override { return isSticky(status); }

  MULTIRAMP_CUDA_FUNCTIONS(MULTIRAMP_VENDOR_DECLARE)
};

} // namespace

bool isSticky(int status) {
  // The values of `CUresult` for which cuda.h demands a new process.
  constexpr int sticky[] = {226, 700, 702, 714, 715, 716,
                            717, 718, 719, 721, 810, 911};
  return std::ranges::binary_search(sticky, status);
}

std::shared_ptr<vendor::VendorLibrary>
createLibrary(std::vector<std::string> files) {
  return std::make_shared<CudaLibrary>(std::move(files));
}

} // namespace multiramp::cuda
