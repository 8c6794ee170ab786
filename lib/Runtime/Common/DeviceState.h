// What the handles of one device share.

#ifndef MULTIRAMP_LIB_RUNTIME_COMMON_DEVICESTATE_H
#define MULTIRAMP_LIB_RUNTIME_COMMON_DEVICESTATE_H

#include "lib/Runtime/Common/MemoryPool.h"
#include "lib/Runtime/Common/Timeline.h"
#include "multiramp/Device.h"

namespace multiramp::runtime {

/// Bytes of a storage that the host may read, where they are or as a copy.
struct HostView {
  const std::byte *data = nullptr;
  std::shared_ptr<DeviceStorage> staging;
};

/// Any thread may use it. No member may be called with the mutex held.
class DeviceState {
public:
  DeviceState(std::unique_ptr<backend::Backend> backend,
              const DeviceOptions &options);
  ~DeviceState();

  /// Whether this is a GPU that was opened before a `fork`, seen from the
  /// child. Then neither its driver nor its mutex may be touched.
  bool isInherited() const { return !isImmediate && process.isInherited(); }
  /// Each operation of a public handle begins with this.
  Result<void> checkNotInherited() const {
    return isInherited() ? describeInherited() : Result<void>();
  }

  Lock lock() { return Lock(mutex); }
  Result<std::shared_ptr<Timeline>> createTimeline(const QueueOptions &options);

  Result<std::shared_ptr<DeviceStorage>>
  allocate(int64_t bytes,
           backend::MemoryKind kind = backend::MemoryKind::Device);
  /// Staging memory that holds a copy of `bytes`.
  Result<std::shared_ptr<DeviceStorage>>
  stage(std::span<const std::byte> bytes);

  /// Waits for the work that writes `storage`, and fails if that failed.
  Result<HostView> read(DeviceStorage &storage, ByteRange bytes);
  /// Writes an array whose first element is at `offset`, from its elements in
  /// row-major order, after the work that uses `storage`.
  Result<void> write(DeviceStorage &storage, int64_t offset,
                     const LayoutView &shape,
                     std::span<const std::byte> elements);
  Result<void> write(DeviceStorage &storage, int64_t offset,
                     std::span<const std::byte> bytes);

  /// Fails if `storage` holds no data. No write to it may be pending.
  Result<void> checkContents(DeviceStorage &storage);
  /// Waits for all work that uses `storage`, and fails if it holds no data.
  Result<void> awaitIdle(DeviceStorage &storage);
  /// Marks `storage` as holding no data, once its pending work has run.
  void spoil(DeviceStorage &storage, const Error &cause);

  const std::unique_ptr<backend::Backend> backend;
  const DeviceInfo info;
  const bool isImmediate;
  MemoryPool pool;

private:
  Error describeInherited() const;
  Result<PoolBlock> takeMemory(int64_t capacity, backend::MemoryKind kind);
  std::vector<std::shared_ptr<Timeline>> getTimelines(Lock &lock);
  Result<Timeline *> getTransfers();
  Result<void> writeStaged(DeviceStorage &storage, int64_t offset,
                           const LayoutView &shape,
                           std::span<const std::byte> elements);

  ProcessMark process;
  ForkSafeMutex mutex{/*isUsedAfterFork=*/isImmediate};
  std::vector<std::weak_ptr<Timeline>> timelines;
  /// Staged transfers have a queue of their own, so that they flush only the
  /// batches that they conflict with.
  std::shared_ptr<Timeline> transfers;
};

/// The error for `what`, which belongs to `owner`, on a queue of `device`.
Error wrongDevice(std::string_view what, const DeviceState &owner,
                  const DeviceState &device);

} // namespace multiramp::runtime

#endif // MULTIRAMP_LIB_RUNTIME_COMMON_DEVICESTATE_H
