// Runs a verified host program.

#ifndef MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_INTERPRETER_H
#define MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_INTERPRETER_H

#include "lib/Runtime/Common/BoundArguments.h"
#include "lib/Runtime/HostProgram/Replay.h"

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
  /// Numbers the values of the call, and after them the program's globals.
  std::optional<uint32_t> origin;
};

/// What a queue keeps between runs.
struct Registers {
  std::vector<uint64_t> scalars;
  std::vector<BufferRegister> buffers;
  /// A kernel's last call is at its serial number, modulo the size.
  std::vector<KeptCall> calls = std::vector<KeptCall>(64);
};

/// Every array of `values` must have a storage, and `queue.block` has them
/// packed.
Result<void> run(const Kernel &kernel,
                 std::span<const runtime::BoundValue> values,
                 runtime::QueueState &queue, Registers &registers);

} // namespace multiramp::host

#endif // MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_INTERPRETER_H
