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

/// A group of at most `budget` work-items that covers as much of `items` as it
/// can, along x first.
Size3 fitGroup(Size3 items, int64_t budget, const DeviceLimits &limits);

} // namespace multiramp::runtime

#endif // MULTIRAMP_LIB_RUNTIME_COMMON_GRID_H
