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

/// The use of device memory, in the sizes that the back end allocated.
struct MemoryStatistics {
  /// Held by buffers, by pending work or as a queue's workspace.
  int64_t usedBytes = 0;
  int64_t pooledBytes = 0;
  /// How often the back end has been asked for memory.
  int64_t allocations = 0;
};

/// A shared handle, which any thread may use. The device stays open for as long
/// as any of its queues, buffers, kernels or events exists.
class Device {
public:
  /// The built-in back ends, whether or not this machine has their drivers.
  static std::vector<std::string> getBackendNames();
  /// Lists the devices of one built-in back end, or returns an error that says
  /// why there are none.
  static Result<std::vector<DeviceInfo>> list(std::string_view backend);
  /// Lists the devices of all built-in back ends that work on this machine.
  static std::vector<DeviceInfo> list();

  /// Opens a device by a name such as "cpu", "vulkan" or "vulkan:1".
  static Result<Device> open(std::string_view name,
                             const DeviceOptions &options = {});
  /// Opens a device of any back end.
  static Result<Device> open(backend::Driver &driver, unsigned index,
                             const DeviceOptions &options = {});

  const DeviceInfo &getInfo() const;
  MemoryStatistics getMemoryStatistics() const;

  Result<Queue> createQueue(const QueueOptions &options = {}) const;

  /// Allocates a buffer whose contents are unspecified.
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
  /// Makes a buffer out of device memory that the caller owns and keeps alive.
  /// `address` is the address of the first element.
  Result<Buffer> wrap(uint64_t address, Layout layout) const;
  /// Like `wrap`, but takes a pointer to a DLPack `DLTensor` on this device.
  /// Only the tensor's elements need to stay alive.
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
