// Does at load time what a host program would otherwise repeat in every call.

#ifndef MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_SPECIALIZE_H
#define MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_SPECIALIZE_H

#include "lib/Runtime/HostProgram/Program.h"
#include "multiramp/DeviceInfo.h"

namespace multiramp::host {

int64_t getLimit(const DeviceLimits &limits, Limit limit);

/// Removes from the verified `program` the instructions whose result is
/// constant on a device with `limits`, a copy of an operand, or unused. Gives
/// the values with which its scalar registers must then start.
///
/// A register that only one such instruction writes is taken to be read only
/// after it, as in all that `BytecodeWriter` makes. Any other program still
/// stays within its registers and buffers.
std::vector<uint64_t> specialize(Bytecode &program, const DeviceLimits &limits);

} // namespace multiramp::host

#endif // MULTIRAMP_LIB_RUNTIME_HOSTPROGRAM_SPECIALIZE_H
