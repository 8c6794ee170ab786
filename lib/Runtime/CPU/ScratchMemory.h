// The arenas that a queue keeps for the threads of its calls.

#ifndef MULTIRAMP_LIB_RUNTIME_CPU_SCRATCHMEMORY_H
#define MULTIRAMP_LIB_RUNTIME_CPU_SCRATCHMEMORY_H

#include "lib/Runtime/CPU/Arena.h"

#include <atomic>

namespace multiramp::cpu {

/// One call at a time may use it, on any number of threads. It has no lock that
/// a `fork` could leave locked.
class ScratchMemory {
  struct TaskArena;

public:
  static constexpr int64_t kDefaultKeptBytes = int64_t{512} << 20;

  explicit ScratchMemory(int64_t maxKeptBytes) : maxKeptBytes(maxKeptBytes) {}
  ScratchMemory(const ScratchMemory &) = delete;
  ~ScratchMemory();

  /// While it lives, this thread runs tasks of the call, and has an arena to
  /// itself. The tasks must release all that they allocate.
  class TaskScope {
  public:
    explicit TaskScope(ScratchMemory &memory);
    TaskScope(const TaskScope &) = delete;
    ~TaskScope();

  private:
    friend class ScratchMemory;
    ScratchMemory &memory;
    /// A pool may run the tasks of another call while it waits.
    TaskScope *outer;
    /// Taken by the first allocation.
    TaskArena *taken = nullptr;
  };

  /// That of this thread's task, or else that of the call's own thread.
  Arena &getArena();

  /// Unmaps what is too much to keep. No task may be running.
  void endCall() {
    if (ownArena.getCapacity() > 0 || newest.load(std::memory_order_relaxed))
      trim();
  }

private:
  /// On a cache line of its own, since each belongs to another thread.
  struct alignas(64) TaskArena {
    Arena arena;
    std::atomic<bool> isTaken = true;
    /// The list only grows.
    TaskArena *older = nullptr;
  };

  TaskArena &takeArena();
  void trim();

  const int64_t maxKeptBytes;
  Arena ownArena;
  std::atomic<TaskArena *> newest = nullptr;
};

} // namespace multiramp::cpu

#endif // MULTIRAMP_LIB_RUNTIME_CPU_SCRATCHMEMORY_H
