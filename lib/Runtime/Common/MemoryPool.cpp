#include "lib/Runtime/Common/MemoryPool.h"

#include "lib/Support/Errors.h"
#include "lib/Support/Numbers.h"

namespace multiramp::runtime {

int64_t MemoryPool::getCapacityFor(int64_t bytes) {
  constexpr int64_t finestStep = 256, coarsestStep = 1 << 20;
  int64_t quarter = std::bit_floor(static_cast<uint64_t>(bytes)) / 4;
  return roundUp(std::max<int64_t>(bytes, 1),
                 std::clamp(quarter, finestStep, coarsestStep));
}

std::optional<PoolBlock> MemoryPool::reuse(int64_t capacity,
                                           backend::MemoryKind kind) {
  std::lock_guard lock(mutex);
  for (auto entry = entries.end(); entry != entries.begin();) {
    --entry;
    if (entry->capacity != capacity || entry->kind != kind)
      continue;
    PoolBlock allocation = std::move(*entry);
    entries.erase(entry);
    statistics.pooledBytes -= capacity;
    statistics.usedBytes += capacity;
    return allocation;
  }
  return {};
}

Result<PoolBlock> MemoryPool::allocate(int64_t capacity,
                                       backend::MemoryKind kind) {
  MULTIRAMP_LET(memory, backend.allocate(capacity, kind));
  std::lock_guard lock(mutex);
  statistics.usedBytes += capacity;
  ++statistics.allocations;
  return PoolBlock{std::move(memory), kind, capacity};
}

void MemoryPool::recycle(PoolBlock allocation) {
  std::lock_guard lock(mutex);
  statistics.usedBytes -= allocation.capacity;
  if (allocation.capacity > maxPooledBytes)
    return;
  statistics.pooledBytes += allocation.capacity;
  entries.push_back(std::move(allocation));
  while (statistics.pooledBytes > maxPooledBytes ||
         entries.size() > kMaxEntries) {
    statistics.pooledBytes -= entries.front().capacity;
    entries.pop_front();
  }
}

void MemoryPool::clear() {
  std::lock_guard lock(mutex);
  entries.clear();
  statistics.pooledBytes = 0;
}

MemoryStatistics MemoryPool::getStatistics() const {
  std::lock_guard lock(mutex);
  return statistics;
}

} // namespace multiramp::runtime
