// Checking and choosing the sizes of a launch.

#ifndef MULTIRAMP_LIB_RUNTIME_COMMON_GRID_H
#define MULTIRAMP_LIB_RUNTIME_COMMON_GRID_H

#include "multiramp/Artifact.h"

namespace multiramp::runtime {

Result<void> checkNotNegative(std::string_view what, Size3 size);

/// `size` must be positive. `maxItems` is the kernel's own limit.
Result<void> checkGroupSize(const GridKernel &kernel,
                            const DeviceLimits &limits, int64_t maxItems,
                            Size3 size);

/// Whether the launch has any work-item, or why it is invalid.
Result<bool> checkGrid(const GridKernel &kernel, const DeviceLimits &limits,
                       int64_t maxItems, Size3 count, Size3 size);

/// A group that covers as much of `items` as `preferred` work-items can, along
/// x first. It departs from that, up to `most` work-items, where the number of
/// groups would otherwise exceed the device's limit.
Size3 fitGroup(Size3 items, int64_t preferred, int64_t most,
               const DeviceLimits &limits);

} // namespace multiramp::runtime

#endif // MULTIRAMP_LIB_RUNTIME_COMMON_GRID_H
