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

using Handle = void *;

struct Limits {
  std::string chip;
  uint32_t warpSize;
  uint32_t threadsInBlock = 1024;
  Size3 block;
  Size3 grid;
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

class Driver {
public:
  static constexpr int kNoDevice = -1;

  explicit Driver(Vendor vendor);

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
              Handle stream);

  Status createStream(Handle *stream, bool isBlocking);
  Status destroyStream(Handle stream);
  Status synchronizeStream(Handle stream);
  Status waitForEvent(Handle stream, Handle event);

  Status createEvent(Handle *event, bool isTimed);
  Status destroyEvent(Handle event);
  Status recordEvent(Handle event, Handle stream);
  /// Unless it `waits`, the first query of unfinished work says "not ready".
  Status awaitEvent(Handle event, bool waits);
  Status elapsedTime(float *milliseconds, Handle start, Handle end);

  Status loadModule(Handle *module, const void *image);
  Status unloadModule(Handle module);
  Status getFunction(Handle *function, Handle module, const char *name);
  /// Both APIs number the attributes alike.
  Status getFunctionAttribute(int *value, int attribute, Handle function);
  Status suggestBlockSize(int *blocks, int *threads, Handle function,
                          int limit);
  Status launch(Handle function, Size3 grid, Size3 block, unsigned sharedBytes,
                Handle stream, void **parameters, void **extra);

  const Vendor vendor;
  Limits limits;
  int deviceCount;
  bool isInitialized = false;

private:
  struct Stream {
    int device;
    bool isBlocking = true;
    std::deque<std::function<Status()>> pending = {};
    uint64_t finished = 0;
  };
  /// A place in a stream.
  struct Mark {
    std::shared_ptr<Stream> stream;
    uint64_t position = 0;
  };
  struct Event {
    int device;
    bool isTimed;
    Mark mark = {};
    bool wasQueried = false;
    std::shared_ptr<std::chrono::steady_clock::time_point> time = {};
  };
  struct LoadedModule {
    int device;
    Module module = {};
  };
  struct Function {
    int device;
    std::weak_ptr<LoadedModule> owner;
    const Kernel *kernel;
  };
  struct Device {
    int retainCount = 0;
    /// A fault in a kernel, which every later call gives.
    Code fault = Success;
    std::shared_ptr<Stream> defaultStream;
  };
  template <typename T>
  using Table = std::map<Handle, std::shared_ptr<T>>;

  template <typename T>
  Handle add(Table<T> &table, T object) {
    auto *handle = reinterpret_cast<Handle>(++lastHandle);
    table[handle] = std::make_shared<T>(std::move(object));
    return handle;
  }

  static Status badHandle(const std::string &kind) {
    return {InvalidHandle, "no such " + kind + " on the current device"};
  }
  Status injectFailure(std::string_view name);
  /// Null unless it is a stream of the current device.
  std::shared_ptr<Stream> findStream(Handle stream);
  Function *findFunction(Handle function);
  Mark enqueue(const std::shared_ptr<Stream> &stream,
               std::function<Status()> work);
  Status runUntil(const Mark &mark);
  Status checkGeometry(const Kernel &kernel, Size3 grid, Size3 block) const;
  Status packArguments(const Kernel &kernel, void **parameters, void **extra,
                       std::vector<std::byte> &block) const;

  std::mutex mutex;
  int current = kNoDevice;
  std::vector<Device> devices;
  Memory memory;
  uintptr_t lastHandle = 0x1000;
  Table<Stream> streams;
  Table<Event> events;
  Table<LoadedModule> modules;
  Table<Function> functions;

  std::string failureRule;
  int callsBeforeFailure = 0;
};

} // namespace multiramp::sim

#endif // MULTIRAMP_TEST_SIMULATOR_DRIVER_H
