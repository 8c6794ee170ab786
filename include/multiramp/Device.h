// A CPU or a GPU, opened for use.

#ifndef MULTIRAMP_DEVICE_H
#define MULTIRAMP_DEVICE_H

#include "multiramp/Artifact.h"
#include "multiramp/Buffer.h"
#include "multiramp/DeviceInfo.h"
#include "multiramp/Kernel.h"
#include "multiramp/Layout.h"
#include "multiramp/Options.h"
#include "multiramp/Queue.h"
#include "multiramp/Result.h"

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace multiramp {

namespace backend {
class Driver;
} // namespace backend
namespace runtime {
class DeviceState;
} // namespace runtime

/// Bytes of device memory, as the back end handed them out.
struct MemoryStatistics {
  /// Held by buffers, by pending work or as a queue's workspace.
  int64_t usedBytes = 0;
  int64_t pooledBytes = 0;
  /// How often the back end has been asked for memory.
  int64_t allocations = 0;
};

/// A shared handle, which any thread may use. The device stays open while any
/// of its queues, buffers, kernels or events lives.
class Device {
public:
  /// The built-in back ends, whether or not this machine has their drivers.
  static std::vector<std::string> getBackendNames();
  /// The devices of one built-in back end, or why there are none.
  static Result<std::vector<DeviceInfo>> list(std::string_view backend);
  /// The devices of all built-in back ends that work here.
  static std::vector<DeviceInfo> list();

  /// Opens "cpu", "vulkan", "vulkan:1" and so on.
  static Result<Device> open(std::string_view name,
                             const DeviceOptions &options = {});
  /// Opens a device of any back end.
  static Result<Device> open(backend::Driver &driver, unsigned index,
                             const DeviceOptions &options = {});

  const DeviceInfo &getInfo() const;
  MemoryStatistics getMemoryStatistics() const;

  Result<Queue> createQueue(const QueueOptions &options = {}) const;

  /// A buffer whose contents are unspecified.
  Result<Buffer> allocate(Layout layout) const;
  Result<Buffer> allocate(ElementType type, std::vector<int64_t> sizes) const {
    return allocate(Layout::rowMajor(type, std::move(sizes)));
  }
  /// A buffer of rank 1 that holds a copy of a contiguous range, with its sign.
  template <typename Range>
  Result<Buffer> upload(const Range &values) const {
    using T = std::remove_cvref_t<decltype(*std::data(values))>;
    Result<Buffer> buffer = allocate(Layout::rowMajor(
        elementTypeOf<T>(), {static_cast<int64_t>(std::size(values))},
        signOf<T>()));
    if (!buffer)
      return buffer;
    if (Result<void> written = buffer->write(values); !written)
      return written.error();
    return buffer;
  }
  /// A buffer over device memory that the caller owns and keeps alive.
  /// `address` is that of the first element.
  Result<Buffer> wrap(uint64_t address, Layout layout) const;
  /// The same, from a pointer to DLPack's `DLTensor` on this device. Only the
  /// tensor's elements need to stay alive.
  Result<Buffer> wrapDLPack(const void *tensor) const;

  /// Verifies `artifact`, checks it against this device and loads its code.
  Result<Kernel> load(Artifact artifact, const LoadOptions &options = {}) const;

  bool operator==(const Device &) const = default;

private:
  friend struct runtime::Handles;
  explicit Device(std::shared_ptr<runtime::DeviceState> state)
      : state(std::move(state)) {}

  std::shared_ptr<runtime::DeviceState> state;
};

} // namespace multiramp

#endif // MULTIRAMP_DEVICE_H
