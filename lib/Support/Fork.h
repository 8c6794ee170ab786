// What keeps the library sound across `fork`. The child gets a copy of the
// parent's memory, but only the thread that forked. Whatever another thread was
// changing stays half changed, and its locks stay locked.

#ifndef MULTIRAMP_LIB_SUPPORT_FORK_H
#define MULTIRAMP_LIB_SUPPORT_FORK_H

#include <atomic>
#include <cstdint>
#include <mutex>

namespace multiramp {

/// Tells a process from its ancestors: 1 in the process that loaded the
/// library, and one more in each child. Unlike `getpid`, it is no system call.
extern std::atomic<uint32_t> processGeneration;

/// Remembers the process in which it was made.
class ProcessMark {
public:
  bool isInherited() const {
    return generation != processGeneration.load(std::memory_order_relaxed);
  }

private:
  uint32_t generation = processGeneration;
};

/// While this lives, a `fork` on another thread waits. Any number of threads
/// may have one, and they may nest.
class ForkDelay {
public:
  ForkDelay() { begin(); }
  ForkDelay(const ForkDelay &) = delete;
  ~ForkDelay() { end(); }

  static void begin();
  static void end();
};

/// A mutex that a child never inherits locked.
class ForkSafeMutex {
public:
  /// Without `isUsedAfterFork` it is a plain mutex, which is cheaper.
  explicit ForkSafeMutex(bool isUsedAfterFork = true)
      : isUsedAfterFork(isUsedAfterFork) {}

  void lock() {
    if (isUsedAfterFork)
      ForkDelay::begin();
    mutex.lock();
  }
  void unlock() {
    // The next owner may destroy this.
    bool delaysFork = isUsedAfterFork;
    mutex.unlock();
    if (delaysFork)
      ForkDelay::end();
  }

private:
  std::mutex mutex;
  const bool isUsedAfterFork;
};

} // namespace multiramp

#endif // MULTIRAMP_LIB_SUPPORT_FORK_H
