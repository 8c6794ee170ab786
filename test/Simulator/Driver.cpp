#include "test/Simulator/Driver.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <fmt/format.h>

#include <cstring>

namespace multiramp::sim {

const char *getSetting(const char *name, const char *otherwise) {
  const char *value = std::getenv(name);
  return value ? value : otherwise;
}

static uint32_t numberIn(llvm::StringRef text, uint32_t otherwise) {
  uint32_t number = 0;
  return text.getAsInteger(10, number) ? otherwise : number;
}

static SimLimits limitsOf(ChipVendor vendor) {
  SimLimits limits = {.chip = getSetting("GPU_SIM_CUDA", "sm_90"),
                      .warpSize = 32,
                      .block = {1024, 1024, 64},
                      .grid = {INT32_MAX, 65535, 65535},
                      .sharedBytes = 48 << 10};
  if (vendor == ChipVendor::AMD) {
    limits.chip = getSetting("GPU_SIM_HIP", "gfx942");
    limits.warpSize = limits.chip.starts_with("gfx9") ? 64 : 32;
    limits.block = {1024, 1024, 1024};
    limits.grid = {INT32_MAX, 65536, 65536};
    limits.sharedBytes = 64 << 10;
  }
  llvm::StringRef rest = getSetting("GPU_SIM_MAX_GRID");
  for (uint32_t &limit : limits.grid) {
    limit = numberIn(rest.split(',').first, limit);
    rest = rest.split(',').second;
  }
  return limits;
}

CodeName nameOf(int code) {
  static const std::map<int, CodeName> names = {
      {Success, {"CUDA_SUCCESS", "hipSuccess"}},
      {InvalidValue, {"CUDA_ERROR_INVALID_VALUE", "hipErrorInvalidValue"}},
      {OutOfMemory, {"CUDA_ERROR_OUT_OF_MEMORY", "hipErrorOutOfMemory"}},
      {NotInitialized,
       {"CUDA_ERROR_NOT_INITIALIZED", "hipErrorNotInitialized"}},
      {NoDevice, {"CUDA_ERROR_NO_DEVICE", "hipErrorNoDevice"}},
      {InvalidDevice, {"CUDA_ERROR_INVALID_DEVICE", "hipErrorInvalidDevice"}},
      {InvalidImage, {"CUDA_ERROR_INVALID_IMAGE", "hipErrorInvalidImage"}},
      {InvalidContext,
       {"CUDA_ERROR_INVALID_CONTEXT", "hipErrorInvalidContext"}},
      {NoBinaryForGpu,
       {"CUDA_ERROR_NO_BINARY_FOR_GPU", "hipErrorNoBinaryForGpu"}},
      {InvalidHandle, {"CUDA_ERROR_INVALID_HANDLE", "hipErrorInvalidHandle"}},
      {NotFound, {"CUDA_ERROR_NOT_FOUND", "hipErrorNotFound"}},
      {NotReady, {"CUDA_ERROR_NOT_READY", "hipErrorNotReady"}},
      {IllegalAddress,
       {"CUDA_ERROR_ILLEGAL_ADDRESS", "hipErrorIllegalAddress"}},
      {OutOfResources,
       {"CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES", "hipErrorLaunchOutOfResources"}},
      {LaunchFailed, {"CUDA_ERROR_LAUNCH_FAILED", "hipErrorLaunchFailure"}},
  };
  return names.contains(code)
             ? names.at(code)
             : CodeName{"CUDA_ERROR_UNKNOWN", "hipErrorUnknown"};
}

SimDriver::SimDriver(ChipVendor vendor)
    : vendor(vendor), limits(limitsOf(vendor)),
      deviceCount(numberIn(getSetting("GPU_SIM_DEVICES"), 2)),
      devices(deviceCount) {
  for (int device = 0; device < deviceCount; ++device) {
    devices[device].defaultStream =
        std::make_shared<SimStream>(SimStream{device});
    // HIP needs no context.
    devices[device].retainCount = vendor == ChipVendor::AMD ? 1 : 0;
  }
}

Status SimDriver::injectFailure(std::string_view name) {
  llvm::StringRef rule = getSetting("GPU_SIM_FAIL");
  llvm::SmallVector<llvm::StringRef> parts;
  rule.split(parts, ':');
  parts.resize(3);
  if (std::exchange(failureRule, rule.str()) != rule)
    callsBeforeFailure = numberIn(parts[1], 0);
  if (parts[0] != llvm::StringRef(name).split('_').first ||
      callsBeforeFailure-- > 0)
    return {};
  StatusCode usual =
      parts[0].contains_insensitive("alloc") ? OutOfMemory : Unknown;
  return {static_cast<StatusCode>(numberIn(parts[2], usual))};
}

int SimDriver::call(std::string_view name, int device,
                    const std::function<Status()> &body) {
  std::lock_guard lock(mutex);
  current = device;
  Status status = injectFailure(name);
  if (!status.failed() && !isInitialized && name != "cuInit" &&
      vendor == ChipVendor::NVIDIA)
    status = {NotInitialized, "cuInit has not been called"};
  if (!status.failed())
    status = body();
  if (!status.reason.empty())
    fmt::print(stderr, "gpu-sim: {}: {}\n", name, status.reason);
  return status.code;
}

int SimDriver::callOnDevice(std::string_view name, int device,
                            const std::function<Status()> &body) {
  return call(name, device, [&]() -> Status {
    if (checkDevice(device).failed() || devices[device].retainCount == 0)
      return {InvalidContext, "no live context is current"};
    return devices[device].fault ? Status{devices[device].fault} : body();
  });
}

Status SimDriver::checkDevice(int device) const {
  return {device >= 0 && device < deviceCount ? Success : InvalidDevice};
}

Status SimDriver::retain(int device) {
  Status status = checkDevice(device);
  if (!status.failed())
    ++devices[device].retainCount;
  return status;
}

Status SimDriver::release(int device) {
  if (checkDevice(device).failed() || devices[device].retainCount == 0)
    return {InvalidContext, "the context is not retained"};
  if (--devices[device].retainCount > 0)
    return {};
  auto isHeld = [&](const auto &entry) {
    return entry.second->device == device;
  };
  std::erase_if(streams, isHeld);
  std::erase_if(events, isHeld);
  std::erase_if(modules, isHeld);
  memory.releaseAll(device);
  devices[device] = {0, Success,
                     std::make_shared<SimStream>(SimStream{device})};
  return {};
}

Status SimDriver::allocate(uint64_t *address, uint64_t size, bool isOnHost) {
  if (size == 0)
    return {InvalidValue, "the size is zero"};
  *address = memory.allocate(isOnHost ? SimMemory::kHost : current, size);
  return {*address == 0 ? OutOfMemory : Success};
}

Status SimDriver::free(uint64_t address, bool isOnHost) {
  if (memory.release(address, isOnHost))
    return {};
  return {InvalidValue, fmt::format("no allocation starts at {:#x}", address)};
}

Status SimDriver::copy(Copy kind, uint64_t target, uint64_t source,
                       uint64_t size, SimHandle handle) {
  std::shared_ptr<SimStream> stream = findStream(handle);
  if (!stream)
    return badHandle("stream");
  auto isOnDevice = [&](uint64_t address, uint64_t bytes) {
    const SimMemory::SimAllocation *found = memory.find(address, bytes);
    return found && found->device != SimMemory::kHost;
  };
  auto suits = [&](uint64_t address, bool isHostSide) {
    return isHostSide ? !isOnDevice(address, 1) : isOnDevice(address, size);
  };
  if (size == 0)
    return {};
  if (!suits(source, kind == Copy::HostToDevice) ||
      !suits(target, kind == Copy::DeviceToHost))
    return {InvalidValue, "a range is not within a buffer of the right kind"};

  // Pageable memory is read at once, and a copy into it is waited for.
  bool isSourcePageable = !memory.find(source, size);
  bool isTargetPageable = !memory.find(target, size);
  std::string staged;
  if (isSourcePageable)
    staged.assign(reinterpret_cast<const char *>(source), size);
  Mark mark = enqueue(stream, [=, this]() -> Status {
    auto bytesAt = [&](uint64_t address) -> void * {
      const SimMemory::SimAllocation *found = memory.find(address, size);
      return found ? found->at(address) : nullptr;
    };
    const void *from = isSourcePageable ? staged.data() : bytesAt(source);
    void *to =
        isTargetPageable ? reinterpret_cast<void *>(target) : bytesAt(target);
    if (!from || !to)
      return {IllegalAddress, "a buffer was freed before its copy ran"};
    std::memmove(to, from, size);
    return {};
  });
  return isTargetPageable ? runUntil(mark) : Status();
}

} // namespace multiramp::sim
