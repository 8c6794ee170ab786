// What is CUDA's own in the back end that it shares with HIP.

#ifndef MULTIRAMP_LIB_RUNTIME_CUDA_LIBRARY_H
#define MULTIRAMP_LIB_RUNTIME_CUDA_LIBRARY_H

#include "lib/Runtime/Vendor/Library.h"

#include <memory>

// clang-format off
#define MULTIRAMP_CUDA_FUNCTIONS(X)                                            \
  X(getErrorName, cuGetErrorName, int, const char **)                          \
  X(getDevice, cuDeviceGet, int *, int)                                        \
  X(getName, cuDeviceGetName, char *, int, int)                                \
  X(getAttribute, cuDeviceGetAttribute, int *, int, int)                       \
  X(getTotalMemory, cuDeviceTotalMem_v2, size_t *, int)                        \
  X(retainPrimary, cuDevicePrimaryCtxRetain, vendor::Handle *, int)            \
  X(releasePrimary, cuDevicePrimaryCtxRelease_v2, int)                         \
  X(pushContext, cuCtxPushCurrent_v2, vendor::Handle)                          \
  X(popContext, cuCtxPopCurrent_v2, vendor::Handle *)                          \
  X(getOccupancy, cuOccupancyMaxPotentialBlockSize,                            \
    int *, int *, vendor::Handle, void *, size_t, int)
// clang-format on

namespace multiramp::cuda {

/// Of `CUdevice_attribute`. The axes y and z follow each x.
enum Attribute : uint8_t {
  MaxThreadsPerBlock = 1,
  MaxBlockDimX = 2,
  MaxGridDimX = 5,
  MaxSharedMemoryPerBlock = 8,
  WarpSize = 10,
  ComputeCapabilityMajor = 75,
  ComputeCapabilityMinor = 76,
};

/// Of `CUjit_option`.
enum JitOption : uint8_t { ErrorLog = 5, ErrorLogBytes = 6 };

inline constexpr uintptr_t kLaunchEndMark = 0;

/// Whether every call gives `status` from now on, until the process ends.
bool isSticky(int status);

std::shared_ptr<vendor::VendorLibrary>
createLibrary(std::vector<std::string> files = {"libcuda.so.1"});

} // namespace multiramp::cuda

#endif // MULTIRAMP_LIB_RUNTIME_CUDA_LIBRARY_H
