// Runs a verified host program.

#ifndef MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_INTERPRETER_H
#define MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_INTERPRETER_H

#include "lib/Runtime/Common/BoundArguments.h"

namespace multiramp::runtime {
class QueueState;
} // namespace multiramp::runtime

namespace multiramp::host {

struct BufferRegister {
  /// All that the register may reach, and what may be done to it.
  runtime::StorageRegion region;
  int64_t offset = 0;
  /// Of a temporary.
  std::shared_ptr<runtime::DeviceStorage> lease;
};

/// Kept between runs for its memory alone.
struct Registers {
  std::vector<uint64_t> scalars;
  std::vector<BufferRegister> buffers;
};

/// Every array of `values` must have a storage.
Result<void> run(const Kernel &kernel,
                 std::span<const runtime::BoundValue> values,
                 runtime::QueueState &queue, Registers &registers);

} // namespace multiramp::host

#endif // MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_INTERPRETER_H
