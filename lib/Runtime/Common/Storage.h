// One allocation, and what pending work does to it.

#ifndef MULTIRAMP_LIB_RUNTIME_COMMON_STORAGE_H
#define MULTIRAMP_LIB_RUNTIME_COMMON_STORAGE_H

#include "lib/Runtime/Common/LayoutView.h"
#include "lib/Runtime/Common/MemoryPool.h"

#include <atomic>

namespace multiramp::runtime {

class Timeline;

/// What the unsettled batches of one queue do to a storage.
struct PendingUse {
  /// The epoch of the last batch that conflicts with `access`, or 0.
  uint64_t getLastConflict(Access access) const {
    return isWritten(access) ? lastUse : lastWrite;
  }

  Timeline *timeline = nullptr;
  uint64_t lastUse = 0;
  uint64_t lastWrite = 0;
  /// The bytes touched in the stretch between barriers that `phase` numbers.
  uint64_t phase = 0;
  std::vector<ByteRange> reads;
  std::vector<ByteRange> writes;
};

/// Batches share ownership of it, which parks it until they have run. The
/// device's mutex guards `uses` and `failure`.
struct DeviceStorage : std::enable_shared_from_this<DeviceStorage> {
  /// Memory without a pool belongs to the embedder.
  DeviceStorage(PoolBlock allocation, int64_t bytes, MemoryPool *pool)
      : allocation(std::move(allocation)), bytes(bytes), pool(pool),
        address(this->allocation.memory->getAddress()),
        hostPointer(this->allocation.memory->getHostPointer()) {}
  ~DeviceStorage() {
    if (pool)
      pool->recycle(std::move(allocation));
  }

  void setFailure(std::optional<Error> error) {
    failure = std::move(error);
    hasFailure = failure.has_value();
  }

  PoolBlock allocation;
  int64_t bytes;
  MemoryPool *pool;
  uint64_t address;
  std::byte *hostPointer;

  std::vector<PendingUse> uses;
  /// Why the contents are not data. Overwriting all of them clears it.
  std::optional<Error> failure;
  /// Lets a call on the CPU skip the mutex.
  std::atomic<bool> hasFailure = false;
  /// A temporary that no command has touched since it was leased. A failure
  /// that its earlier contents turn out to have no longer counts.
  bool isNewlyLeased = false;
};

/// The error for reading a storage whose `failure` is `cause`.
inline Error describeSpoiled(const Error &cause) {
  return {"the work that produces a buffer failed: " + cause.message,
          cause.location};
}

/// Some bytes of a storage, and what a command does to them.
struct StorageRegion {
  bool isWhole() const { return bytes.contains({0, storage->bytes}); }
  /// By address, since wrapped memory may be wrapped twice.
  bool overlaps(const StorageRegion &other) const {
    auto distance =
        static_cast<int64_t>(other.storage->address - storage->address);
    return bytes.overlaps(other.bytes.shift(distance));
  }
  backend::Range getRange() const {
    return {storage->allocation.memory.get(), bytes.begin, bytes.size()};
  }

  DeviceStorage *storage = nullptr;
  ByteRange bytes;
  Access access = Access::None;
};

} // namespace multiramp::runtime

#endif // MULTIRAMP_LIB_RUNTIME_COMMON_STORAGE_H
