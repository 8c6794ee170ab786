#ifndef MULTIRAMP_LIB_RUNTIME_VULKAN_FLOATATOMICS_H
#define MULTIRAMP_LIB_RUNTIME_VULKAN_FLOATATOMICS_H

#include "lib/Runtime/Vulkan/Adapter.h"

namespace multiramp::vulkan {

/// A module may declare only what the device has, so ours add floats atomically
/// by calling a loop. This turns those calls into `OpAtomicFAddEXT` where the
/// device has it. `SpirvSummary::read` has accepted `words`.
void useFloatAtomics(std::vector<uint32_t> &words, const Adapter &adapter);

} // namespace multiramp::vulkan

#endif // MULTIRAMP_LIB_RUNTIME_VULKAN_FLOATATOMICS_H
