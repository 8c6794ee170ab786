// Gives host arrays a copy on a device that cannot reach them.

#ifndef MULTIRAMP_LIB_RUNTIME_COMMON_HOSTARRAYS_H
#define MULTIRAMP_LIB_RUNTIME_COMMON_HOSTARRAYS_H

#include "lib/Runtime/Common/BoundArguments.h"

namespace multiramp::runtime {

/// Gives a storage to each array of `values` that has none. Arrays that overlap
/// on the host share one, and overlap in it the same way. Returns the storages.
Result<std::vector<std::shared_ptr<DeviceStorage>>>
copyHostArraysIn(DeviceState &device, std::span<BoundValue> values);

/// Waits for the written host arrays, and copies their elements back: those of
/// all of them, or of none.
Result<void> copyHostArraysOut(DeviceState &device,
                               std::span<const BoundValue> values);

} // namespace multiramp::runtime

#endif // MULTIRAMP_LIB_RUNTIME_COMMON_HOSTARRAYS_H
