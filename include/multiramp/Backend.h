// The interface that a back end implements. docs/backends.md is the contract.
//
// The common layer has already checked every size and range that it passes
// here, and it keeps every object alive while submitted or recorded work uses
// it. A `Backend` outlives every object that it created. Calls on one `Stream`
// are never concurrent. Any other call, including a destructor, may come from
// any thread at any time.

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
  /// The memory that kernels access fastest.
  Device,
  /// Memory that has a host pointer, and is used only by copies.
  Staging,
};

class Memory {
public:
  virtual ~Memory() = default;
  /// The address that a kernel receives, aligned to at least 16 bytes.
  virtual uint64_t getAddress() const = 0;
  /// A pointer for coherent access by the host, or null if there is none.
  /// Without one, transfers go through staging memory.
  virtual std::byte *getHostPointer() const { return nullptr; }
};

/// A range of bytes within an allocation.
struct Range {
  const Memory *memory = nullptr;
  int64_t offset = 0;
  int64_t bytes = 0;
};

struct CallFailure {
  Error error;
  /// Whether a check refused the arguments before anything was written.
  bool isRefusal = false;
};

/// The code of one artifact. Kernels are numbered as in `Artifact::kernels`.
class Module {
public:
  virtual ~Module() = default;
  /// The kernel's own limit on the size of a group, if that is below the
  /// device's, for example because of the registers that the kernel uses.
  virtual std::optional<int64_t> getMaxGroupItems(size_t kernel) const;
  virtual std::optional<int64_t> getRecommendedGroupItems(size_t kernel) const;
  /// Only for an immediate device. Runs the artifact's function to completion,
  /// and adds its number of launches to `dispatches`. The argument block ends
  /// with the address of each result.
  virtual std::optional<CallFailure> call(std::span<const std::byte> arguments,
                                          int64_t &dispatches) const;
};

struct Dispatch {
  const Module &module;
  size_t kernel;
  /// Both sizes are positive, and within the limits of the device and the
  /// kernel.
  Size3 groupCount;
  Size3 groupSize;
  /// The argument block that `GridKernel` describes, padded to a multiple of 8
  /// bytes. For an external kernel, a buffer is passed as its address alone.
  std::span<const std::byte> arguments;
  /// The byte range of each buffer argument. This is set only for an external
  /// kernel on a device that is not immediate.
  std::span<const Range> buffers;
  const BackendOptions &options;
};

/// A batch of commands that has been submitted to the device.
class Submission {
public:
  virtual ~Submission() = default;
  /// Waits for the batch. Once this returns, even with an error, the batch
  /// accesses no memory. On success, its writes are visible to the host. This
  /// may be called more than once.
  virtual Result<void> wait() = 0;
  /// Whether `wait` would return at once.
  virtual bool isDone() { return false; }
  /// The time from the end of `start` to the end of this batch. Both batches
  /// were submitted as timed, and have finished.
  virtual Result<std::chrono::nanoseconds> getTimeSince(Submission &start);
};

/// Records commands, and submits them in batches. A batch starts after the
/// previous batch has finished, and sees the writes of that batch and of the
/// host. A command may start as soon as it is recorded. If recording a command
/// fails, the batch is unchanged.
class Stream {
public:
  virtual ~Stream() = default;
  virtual Result<void> dispatch(const Dispatch &dispatch) = 0;
  /// The ranges have the same positive length, and do not overlap.
  virtual Result<void> copy(Range source, Range destination) = 0;
  /// Later commands start after earlier ones have ended, and see their writes.
  virtual void barrier() = 0;
  /// Ends the batch, which may be empty, without waiting for it. If this fails,
  /// the batch accesses no memory afterwards. A new batch begins in either
  /// case.
  virtual Result<std::unique_ptr<Submission>> submit(bool isTimed) = 0;

  /// Whether the current batch has room for `dispatch`. If it does not, the
  /// common layer submits the batch first. An empty batch must always have
  /// room.
  virtual bool hasRoomFor(const Dispatch &dispatch) const;
  /// Makes later commands start after `other`, which is a batch of another
  /// stream on this device.
  virtual Result<void> waitFor(Submission &other);
  /// Only for an immediate device. Runs a function on this stream, which may
  /// keep memory for it. By default this is `Module::call`.
  virtual std::optional<CallFailure> call(const Module &module,
                                          std::span<const std::byte> arguments,
                                          int64_t &dispatches);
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
  /// `artifact` has been verified, is within the device's features and limits,
  /// and outlives the module.
  virtual Result<std::unique_ptr<Module>> load(const Artifact &artifact,
                                               const LoadOptions &options) = 0;
  virtual Result<std::unique_ptr<Stream>>
  createStream(const BackendOptions &options) = 0;

  /// Whether each command has finished by the time its call returns, and
  /// kernels take host addresses. Such a device is never asked for a barrier or
  /// a submit.
  virtual bool isImmediate() const { return false; }
  /// Fails once the device has been lost, along with the contents of its
  /// memory.
  virtual Result<void> checkNotLost() const { return {}; }
  /// Wraps memory that the caller owns. The result must not free it.
  virtual Result<std::unique_ptr<Memory>> wrap(uint64_t address, int64_t bytes);
};

/// Finds and opens the devices of one back end.
class Driver {
public:
  virtual ~Driver() = default;
  virtual Result<std::vector<DeviceInfo>> listDevices() = 0;
  /// `index` is the index of a listed device. The result may outlive the
  /// driver.
  virtual Result<std::unique_ptr<Backend>>
  open(unsigned index, const DeviceOptions &options) = 0;
};

/// Returns an error for the first of `options` whose name is not in `known`.
Result<void> checkOptions(const BackendOptions &options,
                          std::initializer_list<std::string_view> known = {});

/// Returns the driver of a built-in back end, so that another back end can
/// build on it.
Result<Driver *> findDriver(std::string_view name);

} // namespace multiramp::backend

#endif // MULTIRAMP_BACKEND_H
