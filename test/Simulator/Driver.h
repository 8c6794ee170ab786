// What the two stand-in drivers share: devices, streams, events and modules.
// Work is queued, and runs only when something waits for it.

#ifndef MULTIRAMP_TEST_SIMULATOR_DRIVER_H
#define MULTIRAMP_TEST_SIMULATOR_DRIVER_H

#include "test/Simulator/Launch.h"

#include <chrono>
#include <deque>
#include <functional>
#include <mutex>

namespace multiramp::sim {

using SimHandle = void *;

struct SimLimits {
  std::string chip;
  uint32_t warpSize;
  uint32_t threadsInBlock = 1024;
  Dim3 block;
  Dim3 grid;
  uint32_t sharedBytes;
};

/// Flags, which both APIs number alike.
inline constexpr unsigned kStreamNonBlocking = 1;
inline constexpr unsigned kEventDisableTiming = 2;

struct CodeName {
  const char *cuda;
  const char *hip;
};
CodeName nameOf(int code);

/// A variable of the environment.
const char *getSetting(const char *name, const char *otherwise = "");

enum class Copy { HostToDevice, DeviceToHost, DeviceToDevice };

class SimDriver {
public:
  static constexpr int kNoDevice = -1;

  explicit SimDriver(ChipVendor vendor);

  /// Makes one call of the API, under the lock, with `device` current. `name`
  /// is what GPU_SIM_FAIL knows it by.
  int call(std::string_view name, int device,
           const std::function<Status()> &body);
  /// The same for a call that needs a working current device.
  int callOnDevice(std::string_view name, int device,
                   const std::function<Status()> &body);

  Status checkDevice(int device) const;
  Status retain(int device);
  /// The last release destroys all that the device holds.
  Status release(int device);

  Status allocate(uint64_t *address, uint64_t size, bool isOnHost);
  Status free(uint64_t address, bool isOnHost);
  Status copy(Copy kind, uint64_t target, uint64_t source, uint64_t size,
              SimHandle stream);

  Status createStream(SimHandle *stream, bool isBlocking);
  Status destroyStream(SimHandle stream);
  Status synchronizeStream(SimHandle stream);
  Status waitForEvent(SimHandle stream, SimHandle event);

  Status createEvent(SimHandle *event, bool isTimed);
  Status destroyEvent(SimHandle event);
  Status recordEvent(SimHandle event, SimHandle stream);
  /// Unless it `waits`, the first query of unfinished work says "not ready".
  Status awaitEvent(SimHandle event, bool waits);
  Status elapsedTime(float *milliseconds, SimHandle start, SimHandle end);

  Status loadModule(SimHandle *module, const void *image);
  Status unloadModule(SimHandle module);
  Status getFunction(SimHandle *function, SimHandle module, const char *name);
  /// Both APIs number the attributes alike.
  Status getFunctionAttribute(int *value, int attribute, SimHandle function);
  Status suggestBlockSize(int *blocks, int *threads, SimHandle function,
                          int limit);
  Status launch(SimHandle function, Dim3 grid, Dim3 block, unsigned sharedBytes,
                SimHandle stream, void **parameters, void **extra);

  const ChipVendor vendor;
  SimLimits limits;
  int deviceCount;
  bool isInitialized = false;

private:
  struct SimStream {
    int device;
    bool isBlocking = true;
    std::deque<std::function<Status()>> pending = {};
    uint64_t finished = 0;
  };
  /// A place in a stream.
  struct Mark {
    std::shared_ptr<SimStream> stream;
    uint64_t position = 0;
  };
  struct SimEvent {
    int device;
    bool isTimed;
    Mark mark = {};
    bool wasQueried = false;
    std::shared_ptr<std::chrono::steady_clock::time_point> time = {};
  };
  struct LoadedModule {
    int device;
    SimModule module = {};
  };
  struct SimFunction {
    int device;
    std::weak_ptr<LoadedModule> owner;
    const SimKernel *kernel;
  };
  struct SimDevice {
    int retainCount = 0;
    /// A fault in a kernel, which every later call gives.
    StatusCode fault = Success;
    std::shared_ptr<SimStream> defaultStream;
  };
  template <typename T>
  using HandleTable = std::map<SimHandle, std::shared_ptr<T>>;

  template <typename T>
  SimHandle add(HandleTable<T> &table, T object) {
    auto *handle = reinterpret_cast<SimHandle>(++lastHandle);
    table[handle] = std::make_shared<T>(std::move(object));
    return handle;
  }

  static Status badHandle(const std::string &kind) {
    return {InvalidHandle, "no such " + kind + " on the current device"};
  }
  Status injectFailure(std::string_view name);
  /// Null unless it is a stream of the current device.
  std::shared_ptr<SimStream> findStream(SimHandle stream);
  SimFunction *findFunction(SimHandle function);
  Mark enqueue(const std::shared_ptr<SimStream> &stream,
               std::function<Status()> work);
  Status runUntil(const Mark &mark);
  Status checkGeometry(const SimKernel &kernel, Dim3 grid, Dim3 block) const;
  Status packArguments(const SimKernel &kernel, void **parameters, void **extra,
                       std::vector<std::byte> &block) const;

  std::mutex mutex;
  int current = kNoDevice;
  std::vector<SimDevice> devices;
  SimMemory memory;
  uintptr_t lastHandle = 0x1000;
  HandleTable<SimStream> streams;
  HandleTable<SimEvent> events;
  HandleTable<LoadedModule> modules;
  HandleTable<SimFunction> functions;

  std::string failureRule;
  int callsBeforeFailure = 0;
};

} // namespace multiramp::sim

#endif // MULTIRAMP_TEST_SIMULATOR_DRIVER_H
