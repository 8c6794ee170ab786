// Settings for devices, queues, kernels and launches.

#ifndef MULTIRAMP_OPTIONS_H
#define MULTIRAMP_OPTIONS_H

#include "multiramp/Result.h"

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

namespace multiramp {

/// Settings that the common layer passes to the back end without reading them.
/// A back end refuses any that it does not know.
using BackendOptions = std::map<std::string, std::string, std::less<>>;

/// A pool of threads for the CPU device. Several threads may call it at once.
class ThreadPool {
public:
  using Body = void (*)(void *closure, int64_t first, int64_t end);

  virtual ~ThreadPool() = default;
  /// Calls `body` on ranges that partition [0, count), and waits for them.
  virtual void parallelFor(int64_t count, Body body, void *closure) = 0;
};

struct DeviceOptions {
  /// The maximum number of threads that a CPU launch uses. 0 means one for each
  /// core.
  unsigned threads = 0;
  /// Replaces the CPU device's own threads.
  std::shared_ptr<ThreadPool> threadPool;
  /// The maximum amount of freed memory that the device keeps for reuse.
  int64_t maxPooledBytes = int64_t{256} << 20;
  BackendOptions backend;
};

struct QueueOptions {
  /// Submit each dispatch alone, and wait for it.
  bool eager = false;
  /// A batch is submitted once it has this many commands, or this much work.
  /// The unit of work is a short work-item: one that loops counts once for each
  /// iteration. A command counts at least once for every 16 bytes it can reach.
  int64_t maxBatchCommands = 256;
  int64_t maxBatchItems = int64_t{1} << 27;
  BackendOptions backend;
};

/// A CPU artifact's object file, linked into this process. The runtime has no
/// linker, so either the JIT creates this object, or a program that linked the
/// file ahead of time does. The code must stay mapped for as long as this
/// object exists.
class LinkedCode {
public:
  virtual ~LinkedCode() = default;
  virtual Result<void *> lookup(const std::string &symbol) const = 0;
};

struct LoadOptions {
  /// Required by the CPU device.
  std::shared_ptr<const LinkedCode> linkedCode;
  BackendOptions backend;
};

} // namespace multiramp

#endif // MULTIRAMP_OPTIONS_H
