#include "test/Simulator/Api.h"

#include "test/Simulator/Driver.h"

#include <cstdio>
#include <cstring>
#include <utility>

using namespace multiramp::sim;

// It is never destroyed, as a client may call it from its own destructors.
static SimDriver &hip() {
  static auto *driver = new SimDriver(ChipVendor::AMD);
  return *driver;
}

static thread_local int currentDevice = 0;

static thread_local int lastError = Success;

/// As in ROCm 7, where a failure stays until it is read.
static int remember(int code) {
  if (code != Success && code != NotReady)
    lastError = code;
  return code;
}

static int anywhere(const char *name, const std::function<Status()> &body) {
  return remember(hip().call(name, currentDevice, [&] {
    return hip().deviceCount == 0 ? Status{NoDevice} : body();
  }));
}

template <typename Method, typename... Arguments>
static int onDevice(const char *name, Method method, Arguments... arguments) {
  return remember(hip().callOnDevice(
      name, currentDevice, [&] { return (hip().*method)(arguments...); }));
}

/// Fills the fields of a hipDeviceProp_tR0600 that matter, by their offsets.
static void describeDevice(char *properties) {
  const SimLimits &limits = hip().limits;
  auto put = [&](size_t offset, auto value) {
    std::memcpy(properties + offset, &value, sizeof(value));
  };
  std::memset(properties, 0, 1472);
  std::snprintf(properties, 256, "Simulated %s", limits.chip.c_str());
  put(288, SimMemory::kBytesOnDevice);
  put(296, uint64_t{limits.sharedBytes});
  put(308, limits.warpSize);
  put(320, limits.threadsInBlock);
  put(324, limits.block);
  put(336, limits.grid);
  std::snprintf(properties + 1160, 256, "%s%s", limits.chip.c_str(),
                limits.warpSize == 64 ? ":sramecc+:xnack-" : "");
}

int hipInit(unsigned) {
  return anywhere(__func__, [] { return Status(); });
}
const char *hipGetErrorName(int code) { return nameOf(code).hip; }
int hipGetLastError() { return std::exchange(lastError, Success); }
int hipPeekAtLastError() { return lastError; }
int hipGetDeviceCount(int *count) {
  *count = hip().deviceCount;
  return anywhere(__func__, [] { return Status(); });
}
int hipGetDevicePropertiesR0600(void *properties, int device) {
  describeDevice(static_cast<char *>(properties));
  return anywhere(__func__, [&] { return hip().checkDevice(device); });
}
int hipGetDevice(int *device) {
  *device = currentDevice;
  return anywhere(__func__, [] { return Status(); });
}
int hipSetDevice(int device) {
  return anywhere(__func__, [&] {
    Status status = hip().checkDevice(device);
    currentDevice = status.failed() ? currentDevice : device;
    return status;
  });
}
int hipMalloc(uint64_t *address, size_t size) {
  return onDevice(__func__, &SimDriver::allocate, address, size, false);
}
int hipFree(uint64_t address) {
  return onDevice(__func__, &SimDriver::free, address, false);
}
int hipHostMalloc(uint64_t *address, size_t size, unsigned) {
  return onDevice(__func__, &SimDriver::allocate, address, size, true);
}
int hipHostFree(uint64_t address) {
  return onDevice(__func__, &SimDriver::free, address, true);
}
int hipMemcpyHtoDAsync(uint64_t to, uint64_t from, size_t size, void *stream) {
  return onDevice(__func__, &SimDriver::copy, Copy::HostToDevice, to, from,
                  size, stream);
}
int hipMemcpyDtoHAsync(uint64_t to, uint64_t from, size_t size, void *stream) {
  return onDevice(__func__, &SimDriver::copy, Copy::DeviceToHost, to, from,
                  size, stream);
}
int hipMemcpyDtoDAsync(uint64_t to, uint64_t from, size_t size, void *stream) {
  return onDevice(__func__, &SimDriver::copy, Copy::DeviceToDevice, to, from,
                  size, stream);
}
int hipModuleLoadDataEx(void **module, const void *image, unsigned, const int *,
                        void **) {
  return onDevice(__func__, &SimDriver::loadModule, module, image);
}
int hipModuleUnload(void *module) {
  return onDevice(__func__, &SimDriver::unloadModule, module);
}
int hipModuleGetFunction(void **function, void *module, const char *name) {
  return onDevice(__func__, &SimDriver::getFunction, function, module, name);
}
int hipFuncGetAttribute(int *value, int attribute, void *function) {
  return onDevice(__func__, &SimDriver::getFunctionAttribute, value, attribute,
                  function);
}
int hipModuleOccupancyMaxPotentialBlockSize(int *blocks, int *threads,
                                            void *function, size_t, int limit) {
  return onDevice(__func__, &SimDriver::suggestBlockSize, blocks, threads,
                  function, limit);
}
int hipModuleLaunchKernel(void *function, unsigned gridX, unsigned gridY,
                          unsigned gridZ, unsigned blockX, unsigned blockY,
                          unsigned blockZ, unsigned sharedBytes, void *stream,
                          void **parameters, void **extra) {
  return onDevice(__func__, &SimDriver::launch, function,
                  Dim3{gridX, gridY, gridZ}, Dim3{blockX, blockY, blockZ},
                  sharedBytes, stream, parameters, extra);
}
int hipStreamCreateWithFlags(void **stream, unsigned flags) {
  return onDevice(__func__, &SimDriver::createStream, stream,
                  !(flags & kStreamNonBlocking));
}
int hipStreamDestroy(void *stream) {
  return onDevice(__func__, &SimDriver::destroyStream, stream);
}
int hipStreamSynchronize(void *stream) {
  return onDevice(__func__, &SimDriver::synchronizeStream, stream);
}
int hipStreamWaitEvent(void *stream, void *event, unsigned) {
  return onDevice(__func__, &SimDriver::waitForEvent, stream, event);
}
int hipEventCreateWithFlags(void **event, unsigned flags) {
  return onDevice(__func__, &SimDriver::createEvent, event,
                  !(flags & kEventDisableTiming));
}
int hipEventDestroy(void *event) {
  return onDevice(__func__, &SimDriver::destroyEvent, event);
}
int hipEventRecord(void *event, void *stream) {
  return onDevice(__func__, &SimDriver::recordEvent, event, stream);
}
int hipEventQuery(void *event) {
  return onDevice(__func__, &SimDriver::awaitEvent, event, false);
}
int hipEventSynchronize(void *event) {
  return onDevice(__func__, &SimDriver::awaitEvent, event, true);
}
int hipEventElapsedTime(float *milliseconds, void *start, void *end) {
  return onDevice(__func__, &SimDriver::elapsedTime, milliseconds, start, end);
}
