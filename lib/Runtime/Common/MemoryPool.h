// Keeps a bounded amount of freed device memory for reuse.

#ifndef MULTIRAMP_LIB_RUNTIME_COMMON_MEMORYPOOL_H
#define MULTIRAMP_LIB_RUNTIME_COMMON_MEMORYPOOL_H

#include "lib/Support/Fork.h"
#include "multiramp/Backend.h"
#include "multiramp/Device.h"

#include <deque>

namespace multiramp::runtime {

struct PoolBlock {
  std::unique_ptr<backend::Memory> memory;
  backend::MemoryKind kind = backend::MemoryKind::Device;
  int64_t capacity = 0;
};

/// Any thread may use it.
class MemoryPool {
public:
  MemoryPool(backend::Backend &backend, int64_t maxPooledBytes)
      : backend(backend), maxPooledBytes(maxPooledBytes) {}

  /// Rounds up by at most a quarter, so that near sizes share their memory.
  static int64_t getCapacityFor(int64_t bytes);

  std::optional<PoolBlock> reuse(int64_t capacity, backend::MemoryKind kind);
  Result<PoolBlock> allocate(int64_t capacity, backend::MemoryKind kind);
  /// No pending work may use `allocation`.
  void recycle(PoolBlock allocation);
  void clear();

  MemoryStatistics getStatistics() const;

private:
  static constexpr size_t kMaxEntries = 256;

  backend::Backend &backend;
  int64_t maxPooledBytes;
  mutable ForkSafeMutex mutex;
  /// Oldest first.
  std::deque<PoolBlock> entries;
  MemoryStatistics statistics;
};

} // namespace multiramp::runtime

#endif // MULTIRAMP_LIB_RUNTIME_COMMON_MEMORYPOOL_H
