// What the handles of one device share, and what each of them points to.

#ifndef MULTIRAMP_LIB_RUNTIME_COMMON_DEVICESTATE_H
#define MULTIRAMP_LIB_RUNTIME_COMMON_DEVICESTATE_H

#include "lib/Runtime/Common/MemoryPool.h"
#include "lib/Runtime/Common/Timeline.h"
#include "lib/Runtime/HostProgram/Program.h"
#include "multiramp/Device.h"

namespace multiramp::runtime {

/// Bytes of a storage that the host may read, where they are or as a copy.
struct HostView {
  const std::byte *data = nullptr;
  std::shared_ptr<Storage> staging;
};

/// Any thread may use it. No member may be called with the mutex held.
class DeviceState {
public:
  DeviceState(std::unique_ptr<backend::Backend> backend,
              const DeviceOptions &options);
  ~DeviceState();

  Lock lock() { return Lock(mutex); }
  Result<std::shared_ptr<Timeline>> createTimeline(const QueueOptions &options);

  Result<std::shared_ptr<Storage>>
  allocate(int64_t bytes,
           backend::MemoryKind kind = backend::MemoryKind::Device);
  /// Staging memory that holds a copy of `bytes`.
  Result<std::shared_ptr<Storage>> stage(std::span<const std::byte> bytes);

  /// Waits for the work that writes `storage`, and fails if that failed.
  Result<HostView> read(Storage &storage, Interval bytes);
  /// Writes an array whose first element is at `offset`, from its elements in
  /// row-major order, after the work that uses `storage`.
  Result<void> write(Storage &storage, int64_t offset, const Shape &shape,
                     std::span<const std::byte> elements);
  Result<void> write(Storage &storage, int64_t offset,
                     std::span<const std::byte> bytes);

  /// Fails if `storage` holds no data. No write to it may be pending.
  Result<void> checkContents(Storage &storage);
  /// Marks `storage` as holding no data, once its pending work has run.
  void spoil(Storage &storage, const Error &cause);

  const std::unique_ptr<backend::Backend> backend;
  const DeviceInfo info;
  const bool isImmediate;
  MemoryPool pool;

private:
  Result<Allocation> takeMemory(int64_t capacity, backend::MemoryKind kind);
  std::vector<std::shared_ptr<Timeline>> getTimelines(Lock &lock);
  Result<Timeline *> getTransfers();
  Result<void> writeStaged(Storage &storage, int64_t offset, const Shape &shape,
                           std::span<const std::byte> elements);

  std::mutex mutex;
  std::vector<std::weak_ptr<Timeline>> timelines;
  /// Staged transfers have a queue of their own, so that they flush only the
  /// batches that they conflict with.
  std::shared_ptr<Timeline> transfers;
};

struct BufferView {
  Region getRegion(Access access) const {
    return {storage.get(), span.shift(offset), access};
  }

  std::shared_ptr<DeviceState> device;
  std::shared_ptr<Storage> storage;
  /// Of the first element, in bytes.
  int64_t offset = 0;
  Layout layout;
  /// As `Shape::measure` gives it.
  Interval span;
};

struct LoadedKernel {
  std::shared_ptr<DeviceState> device;
  Artifact artifact;
  std::unique_ptr<backend::Module> module;
  /// For each of `artifact.kernels`.
  std::vector<int64_t> maxGroupItems;
  /// At least as many as the arguments and results of a call make.
  size_t maxFields = 0;
  std::optional<host::Program> hostProgram;
  std::vector<std::shared_ptr<Storage>> globals;
};

struct EventState {
  std::shared_ptr<DeviceState> device;
  /// Null on an immediate device.
  std::shared_ptr<Batch> batch;
  /// When the work was seen to end, if the device has no timer.
  std::optional<std::chrono::steady_clock::time_point> hostTime;
};

/// The runtime's way into the public handles.
struct Handles {
  template <typename Handle>
  static const auto &get(const Handle &handle) {
    return handle.state;
  }
  template <typename Handle, typename State>
  static Handle make(State state) {
    Handle handle;
    handle.state = std::make_shared<const State>(std::move(state));
    return handle;
  }
  static Kernel makeKernel(std::shared_ptr<const LoadedKernel> state) {
    Kernel kernel;
    kernel.state = std::move(state);
    return kernel;
  }
  static Device makeDevice(std::shared_ptr<DeviceState> state) {
    return Device(std::move(state));
  }
};

/// The error for `what`, which belongs to `owner`, on a queue of `device`.
Error wrongDevice(std::string_view what, const DeviceState &owner,
                  const DeviceState &device);

} // namespace multiramp::runtime

#endif // MULTIRAMP_LIB_RUNTIME_COMMON_DEVICESTATE_H
