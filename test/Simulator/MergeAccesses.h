#ifndef MULTIRAMP_TEST_SIMULATOR_MERGEACCESSES_H
#define MULTIRAMP_TEST_SIMULATOR_MERGEACCESSES_H

#include "test/Simulator/Status.h"

namespace llvm {
class Module;
} // namespace llvm

namespace multiramp::sim {

/// Runs those passes of the chip's code generator that decide which accesses
/// there are: neighbours are merged, and a masked one gets a branch for each
/// lane.
void mergeAccesses(llvm::Module &module, ChipVendor vendor,
                   std::string_view chip);

} // namespace multiramp::sim

#endif // MULTIRAMP_TEST_SIMULATOR_MERGEACCESSES_H
