#ifndef MULTIRAMP_TEST_SIMULATOR_RETARGET_H
#define MULTIRAMP_TEST_SIMULATOR_RETARGET_H

#include "test/Simulator/Status.h"

namespace llvm {
class Module;
} // namespace llvm

namespace multiramp::sim {

/// Local memory, on both targets.
inline constexpr unsigned kSharedAddressSpace = 3;

/// Sends each access to memory, and each of the target's intrinsics, through
/// the hooks of Launch.h. Fails on an intrinsic that has none.
Status retarget(llvm::Module &module, ChipVendor vendor);

} // namespace multiramp::sim

#endif // MULTIRAMP_TEST_SIMULATOR_RETARGET_H
