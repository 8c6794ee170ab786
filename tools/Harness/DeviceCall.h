#ifndef MULTIRAMP_TOOLS_HARNESS_DEVICECALL_H
#define MULTIRAMP_TOOLS_HARNESS_DEVICECALL_H

#include "multiramp/Device.h"
#include "tools/Harness/Array.h"

#include <chrono>

namespace multiramp::tools {

/// A kernel with its arguments on a device, which can be called repeatedly.
class DeviceCall {
public:
  using Allocator = std::function<Result<Buffer>(const Layout &)>;

  /// `inputs` must outlive the result. The buffers for them come from
  /// `allocate`, or else from the device.
  static Result<DeviceCall> prepare(const Device &device, Kernel kernel,
                                    std::span<const Input> inputs,
                                    const QueueOptions &options = {},
                                    const Allocator &allocate = {});

  /// Calls the kernel and waits, and gives the time that this took. What an
  /// earlier call wrote is put back first, so each call does the same work.
  Result<std::chrono::nanoseconds> run();
  /// The shortest of `calls` runs.
  Result<std::chrono::nanoseconds> runBestOf(int64_t calls);

  Result<std::vector<Output>> readOutputs() const;
  QueueStatistics getStatistics() const { return queue.getStatistics(); }
  std::vector<NestTime> takeProfile() { return queue.takeProfile(); }

private:
  DeviceCall(Queue queue, Kernel kernel, std::span<const Input> inputs)
      : queue(std::move(queue)), kernel(std::move(kernel)), inputs(inputs) {}

  size_t getOwner(size_t position) const {
    return inputs[position].sameAs.value_or(position);
  }

  Queue queue;
  Kernel kernel;
  std::span<const Input> inputs;
  /// Empty for a scalar, and for a parameter that shares another's.
  std::vector<Buffer> buffers;
  std::vector<Buffer> results;
  bool hasRun = false;
};

} // namespace multiramp::tools

#endif // MULTIRAMP_TOOLS_HARNESS_DEVICECALL_H
