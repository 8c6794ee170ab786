// What is HIP's own in the back end that it shares with CUDA. It needs ROCm 6.

#ifndef MULTIRAMP_LIB_RUNTIME_HIP_LIBRARY_H
#define MULTIRAMP_LIB_RUNTIME_HIP_LIBRARY_H

#include "lib/Runtime/Vendor/Library.h"

#include <memory>

// By the release of ROCm whose headers they can be checked against.
// clang-format off
#define MULTIRAMP_HIP_5_FUNCTIONS(X)                                           \
  X(getDevice, hipGetDevice, int *)                                            \
  X(setDevice, hipSetDevice, int)                                              \
  X(getOccupancy, hipModuleOccupancyMaxPotentialBlockSize,                     \
    int *, int *, vendor::Handle, size_t, int)
#define MULTIRAMP_HIP_6_FUNCTIONS(X)                                           \
  X(getProperties, hipGetDevicePropertiesR0600, hip::Properties *, int)
#define MULTIRAMP_HIP_FUNCTIONS(X)                                             \
  MULTIRAMP_HIP_5_FUNCTIONS(X) MULTIRAMP_HIP_6_FUNCTIONS(X)
// clang-format on

namespace multiramp::hip {

/// The fields of `hipDeviceProp_tR0600` that we read, in their places.
struct Properties {
  char name[256];
  char identifiers[32];
  size_t totalGlobalMem;
  size_t sharedMemPerBlock;
  int regsPerBlock;
  int warpSize;
  size_t memPitch;
  int maxThreadsPerBlock;
  int maxThreadsDim[3];
  int maxGridSize[3];
  char others[812];
  char gcnArchName[256];
  char rest[56];
};

inline constexpr uintptr_t kLaunchEndMark = 3;

std::shared_ptr<vendor::VendorLibrary>
createLibrary(std::vector<std::string> files = {
                  "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so"});

} // namespace multiramp::hip

#endif // MULTIRAMP_LIB_RUNTIME_HIP_LIBRARY_H
