#include "test/Simulator/Api.h"

#include "test/Simulator/Driver.h"

#include <cstdio>

using namespace multiramp::sim;

// It is never destroyed, as a client may call it from its own destructors.
static SimDriver &cuda() {
  static auto *driver = new SimDriver(ChipVendor::NVIDIA);
  return *driver;
}

/// The devices whose primary contexts this thread has pushed. It has no
/// destructor, for the same reason.
static thread_local std::array<int, 64> contexts;
static thread_local size_t depth = 0;

static int currentDevice() {
  return depth == 0 ? SimDriver::kNoDevice : contexts[depth - 1];
}

/// So that no context is null, its handle is its device's number plus one.
static void *contextOf(int device) {
  return reinterpret_cast<void *>(intptr_t{device} + 1);
}

static int anywhere(const char *name, const std::function<Status()> &body) {
  return cuda().call(name, SimDriver::kNoDevice, body);
}

template <typename Method, typename... Arguments>
static int inContext(const char *name, Method method, Arguments... arguments) {
  return cuda().callOnDevice(name, currentDevice(),
                             [&] { return (cuda().*method)(arguments...); });
}

static Status attributeOf(int *value, int attribute) {
  const SimLimits &limits = cuda().limits;
  auto version =
      static_cast<uint32_t>(std::strtol(&limits.chip[3], nullptr, 10));
  // By their numbers in CUdevice_attribute.
  const std::map<int, uint32_t> values = {{1, limits.threadsInBlock},
                                          {2, limits.block[0]},
                                          {3, limits.block[1]},
                                          {4, limits.block[2]},
                                          {5, limits.grid[0]},
                                          {6, limits.grid[1]},
                                          {7, limits.grid[2]},
                                          {8, limits.sharedBytes},
                                          {10, limits.warpSize},
                                          {16, 8},
                                          {18, 0},
                                          {75, version / 10},
                                          {76, version % 10}};
  if (!values.contains(attribute))
    return {InvalidValue, "that attribute is not simulated"};
  *value = values.at(attribute);
  return {};
}

int cuInit(unsigned) {
  return anywhere(__func__, [] {
    cuda().isInitialized = cuda().deviceCount > 0;
    return Status{cuda().isInitialized ? Success : NoDevice};
  });
}
int cuGetErrorName(int code, const char **name) {
  *name = nameOf(code).cuda;
  return Success;
}
int cuDeviceGetCount(int *count) {
  return anywhere(__func__, [&] {
    *count = cuda().deviceCount;
    return Status();
  });
}
int cuDeviceGet(int *device, int ordinal) {
  return anywhere(__func__,
                  [&] { return cuda().checkDevice(*device = ordinal); });
}
int cuDeviceGetName(char *name, int length, int device) {
  std::snprintf(name, length, "Simulated %s", cuda().limits.chip.c_str());
  return anywhere(__func__, [&] { return cuda().checkDevice(device); });
}
int cuDeviceGetAttribute(int *value, int attribute, int device) {
  return anywhere(__func__, [&] {
    Status status = cuda().checkDevice(device);
    return status.failed() ? status : attributeOf(value, attribute);
  });
}
int cuDeviceTotalMem_v2(size_t *bytes, int device) {
  *bytes = SimMemory::kBytesOnDevice;
  return anywhere(__func__, [&] { return cuda().checkDevice(device); });
}
int cuDevicePrimaryCtxRetain(void **context, int device) {
  *context = contextOf(device);
  return anywhere(__func__, [&] { return cuda().retain(device); });
}
int cuDevicePrimaryCtxRelease_v2(int device) {
  return anywhere(__func__, [&] { return cuda().release(device); });
}
int cuCtxPushCurrent_v2(void *context) {
  return anywhere(__func__, [&] {
    int device = static_cast<int>(reinterpret_cast<intptr_t>(context)) - 1;
    if (cuda().checkDevice(device).failed())
      return Status{InvalidContext, "that is no context"};
    if (depth == contexts.size())
      return Status{OutOfMemory, "too many contexts are pushed"};
    contexts[depth++] = device;
    return Status();
  });
}
int cuCtxPopCurrent_v2(void **context) {
  return anywhere(__func__, [&] {
    if (depth == 0)
      return Status{InvalidContext, "no context is current"};
    if (context)
      *context = contextOf(currentDevice());
    --depth;
    return Status();
  });
}
int cuCtxGetCurrent(void **context) {
  *context = contextOf(currentDevice());
  return anywhere(__func__, [] { return Status(); });
}
int cuModuleLoadDataEx(void **module, const void *image, unsigned count,
                       const int *options, void **values) {
  constexpr int kErrorLog = 5;
  constexpr int kErrorLogSize = 6;
  std::map<int, void *> given;
  for (unsigned k = 0; k < count; ++k)
    given[options[k]] = values[k];
  return cuda().callOnDevice(__func__, currentDevice(), [&] {
    Status status = cuda().loadModule(module, image);
    std::snprintf(static_cast<char *>(given[kErrorLog]),
                  reinterpret_cast<size_t>(given[kErrorLogSize]), "%s",
                  status.reason.c_str());
    return status;
  });
}
int cuMemAlloc_v2(uint64_t *address, size_t size) {
  return inContext(__func__, &SimDriver::allocate, address, size, false);
}
int cuMemFree_v2(uint64_t address) {
  return inContext(__func__, &SimDriver::free, address, false);
}
int cuMemHostAlloc(uint64_t *address, size_t size, unsigned) {
  return inContext(__func__, &SimDriver::allocate, address, size, true);
}
int cuMemFreeHost(uint64_t address) {
  return inContext(__func__, &SimDriver::free, address, true);
}
int cuMemcpyHtoDAsync_v2(uint64_t to, uint64_t from, size_t size,
                         void *stream) {
  return inContext(__func__, &SimDriver::copy, Copy::HostToDevice, to, from,
                   size, stream);
}
int cuMemcpyDtoHAsync_v2(uint64_t to, uint64_t from, size_t size,
                         void *stream) {
  return inContext(__func__, &SimDriver::copy, Copy::DeviceToHost, to, from,
                   size, stream);
}
int cuMemcpyDtoDAsync_v2(uint64_t to, uint64_t from, size_t size,
                         void *stream) {
  return inContext(__func__, &SimDriver::copy, Copy::DeviceToDevice, to, from,
                   size, stream);
}
int cuModuleUnload(void *module) {
  return inContext(__func__, &SimDriver::unloadModule, module);
}
int cuModuleGetFunction(void **function, void *module, const char *name) {
  return inContext(__func__, &SimDriver::getFunction, function, module, name);
}
int cuFuncGetAttribute(int *value, int attribute, void *function) {
  return inContext(__func__, &SimDriver::getFunctionAttribute, value, attribute,
                   function);
}
int cuOccupancyMaxPotentialBlockSize(int *blocks, int *threads, void *function,
                                     void *, size_t, int limit) {
  return inContext(__func__, &SimDriver::suggestBlockSize, blocks, threads,
                   function, limit);
}
int cuLaunchKernel(void *function, unsigned gridX, unsigned gridY,
                   unsigned gridZ, unsigned blockX, unsigned blockY,
                   unsigned blockZ, unsigned sharedBytes, void *stream,
                   void **parameters, void **extra) {
  return inContext(__func__, &SimDriver::launch, function,
                   Dim3{gridX, gridY, gridZ}, Dim3{blockX, blockY, blockZ},
                   sharedBytes, stream, parameters, extra);
}
int cuStreamCreate(void **stream, unsigned flags) {
  return inContext(__func__, &SimDriver::createStream, stream,
                   !(flags & kStreamNonBlocking));
}
int cuStreamDestroy_v2(void *stream) {
  return inContext(__func__, &SimDriver::destroyStream, stream);
}
int cuStreamSynchronize(void *stream) {
  return inContext(__func__, &SimDriver::synchronizeStream, stream);
}
int cuStreamWaitEvent(void *stream, void *event, unsigned) {
  return inContext(__func__, &SimDriver::waitForEvent, stream, event);
}
int cuEventCreate(void **event, unsigned flags) {
  return inContext(__func__, &SimDriver::createEvent, event,
                   !(flags & kEventDisableTiming));
}
int cuEventDestroy_v2(void *event) {
  return inContext(__func__, &SimDriver::destroyEvent, event);
}
int cuEventRecord(void *event, void *stream) {
  return inContext(__func__, &SimDriver::recordEvent, event, stream);
}
int cuEventQuery(void *event) {
  return inContext(__func__, &SimDriver::awaitEvent, event, false);
}
int cuEventSynchronize(void *event) {
  return inContext(__func__, &SimDriver::awaitEvent, event, true);
}
int cuEventElapsedTime(float *milliseconds, void *start, void *end) {
  return inContext(__func__, &SimDriver::elapsedTime, milliseconds, start, end);
}
