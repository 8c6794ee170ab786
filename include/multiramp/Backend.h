// What a back end implements. docs/backends.md is the contract.
//
// The common layer has checked every size and range that arrives here, and
// keeps every object alive while submitted or recorded work uses it. A
// `Backend` outlives all that it made. Calls on one `Stream` never overlap; any
// other call, a destructor too, may come from any thread at any time.

#ifndef MULTIRAMP_BACKEND_H
#define MULTIRAMP_BACKEND_H

#include "multiramp/Artifact.h"
#include "multiramp/DeviceInfo.h"
#include "multiramp/Options.h"
#include "multiramp/Result.h"

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace multiramp::backend {

enum class MemoryKind : uint8_t {
  /// Where kernels work fastest.
  Device,
  /// Has a host pointer, and is used only by copies.
  Staging,
};

class Memory {
public:
  virtual ~Memory() = default;
  /// What a kernel gets; aligned to 16 at least.
  virtual uint64_t getAddress() const = 0;
  /// Coherent host access, if there is any. Without it, transfers are staged.
  virtual std::byte *getHostPointer() const { return nullptr; }
};

/// Some bytes of an allocation.
struct Range {
  const Memory *memory = nullptr;
  int64_t offset = 0;
  int64_t bytes = 0;
};

struct CallFailure {
  Error error;
  /// A check refused the arguments before anything was written.
  bool isRefusal = false;
};

/// The code of one artifact. Kernels are numbered as in `Artifact::kernels`.
class Module {
public:
  virtual ~Module() = default;
  /// A limit below the device's, as from the kernel's use of registers.
  virtual std::optional<int64_t> getMaxGroupItems(size_t kernel) const;
  virtual std::optional<int64_t> getRecommendedGroupItems(size_t kernel) const;
  /// Of an immediate device: runs the artifact's function to its end, and adds
  /// its launches to `dispatches`. The block ends with each result's address.
  virtual std::optional<CallFailure> call(std::span<const std::byte> arguments,
                                          int64_t &dispatches) const;
};

struct Dispatch {
  const Module &module;
  size_t kernel;
  /// Positive, and within the limits of the device and the kernel.
  Size3 groupCount;
  Size3 groupSize;
  /// The block that `GridKernel` describes, padded to a multiple of 8. For an
  /// external kernel a buffer is its address alone.
  std::span<const std::byte> arguments;
  /// Of an external kernel, unless the device is immediate: the span of each
  /// buffer argument.
  std::span<const Range> buffers;
  const BackendOptions &options;
};

/// A batch of commands on its way through the device.
class Submission {
public:
  virtual ~Submission() = default;
  /// Once this returns, even with an error, the batch touches no memory. On
  /// success the host sees its writes. It may be called more than once.
  virtual Result<void> wait() = 0;
  /// Whether `wait` would return at once.
  virtual bool isDone() { return false; }
  /// From the end of `start` to the end of this one. Both are timed and done.
  virtual Result<std::chrono::nanoseconds> getTimeSince(Submission &start);
};

/// Records commands, and submits them in batches. A batch starts after the one
/// before it has ended, and sees its writes and those that the host has made.
/// A command may start as soon as it is recorded. One that fails to record
/// leaves the batch as it was.
class Stream {
public:
  virtual ~Stream() = default;
  virtual Result<void> dispatch(const Dispatch &dispatch) = 0;
  /// The ranges are of one positive length, and do not overlap.
  virtual Result<void> copy(Range source, Range destination) = 0;
  /// Later commands start after earlier ones have ended, and see their writes.
  virtual void barrier() = 0;
  /// Ends the batch, which may be empty, and does not wait. Once it has
  /// failed, the batch touches no memory. Either way, a new batch begins.
  virtual Result<std::unique_ptr<Submission>> submit(bool isTimed) = 0;

  /// False has the batch submitted first. An empty batch must have room.
  virtual bool hasRoomFor(const Dispatch &dispatch) const;
  /// Later commands start after `other`, of another stream of this device.
  virtual Result<void> waitFor(Submission &other);
  /// Whether `Submission::getTimeSince` works.
  virtual bool canTime() const { return false; }
};

/// One open device.
class Backend {
public:
  virtual ~Backend() = default;
  virtual DeviceInfo getInfo() const = 0;
  /// `bytes` is a positive multiple of 16.
  virtual Result<std::unique_ptr<Memory>> allocate(int64_t bytes,
                                                   MemoryKind kind) = 0;
  /// `artifact` is verified, suits the device's features and limits, and
  /// outlives the module.
  virtual Result<std::unique_ptr<Module>> load(const Artifact &artifact,
                                               const LoadOptions &options) = 0;
  virtual Result<std::unique_ptr<Stream>>
  createStream(const BackendOptions &options) = 0;

  /// Commands have run when they return, and kernels take host addresses. Such
  /// a device is never asked for a barrier or a submit.
  virtual bool isImmediate() const { return false; }
  /// Fails once the device is lost, and with it the contents of its memory.
  virtual Result<void> checkNotLost() const { return {}; }
  /// Memory that the caller owns, and that the result must not free.
  virtual Result<std::unique_ptr<Memory>> wrap(uint64_t address, int64_t bytes);
};

/// Finds and opens the devices of one back end.
class Driver {
public:
  virtual ~Driver() = default;
  virtual Result<std::vector<DeviceInfo>> listDevices() = 0;
  /// `index` is that of a listed device. The result may outlive the driver.
  virtual Result<std::unique_ptr<Backend>>
  open(unsigned index, const DeviceOptions &options) = 0;
};

/// Refuses the first of `options` whose name is not in `known`.
Result<void> checkOptions(const BackendOptions &options,
                          std::initializer_list<std::string_view> known = {});

/// The driver of a built-in back end, for one that builds on it.
Result<Driver *> findDriver(std::string_view name);

} // namespace multiramp::backend

#endif // MULTIRAMP_BACKEND_H
