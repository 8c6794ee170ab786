#ifndef MULTIRAMP_TEST_SIMULATOR_STATUS_H
#define MULTIRAMP_TEST_SIMULATOR_STATUS_H

#include <array>
#include <cstdint>
#include <string>

namespace multiramp::sim {

/// CUDA and HIP give these the same numbers.
enum StatusCode : int {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  NotInitialized = 3,
  NoDevice = 100,
  InvalidDevice = 101,
  InvalidImage = 200,
  InvalidContext = 201,
  NoBinaryForGpu = 209,
  InvalidHandle = 400,
  NotFound = 500,
  NotReady = 600,
  IllegalAddress = 700,
  OutOfResources = 701,
  LaunchFailed = 719,
  Unknown = 999,
};

/// The caller of the driver gets the code, and stderr gets the reason.
struct Status {
  StatusCode code = Success;
  std::string reason = {};

  bool failed() const { return code != Success; }
};

enum class ChipVendor { NVIDIA, AMD };

using Dim3 = std::array<uint32_t, 3>;

} // namespace multiramp::sim

#endif // MULTIRAMP_TEST_SIMULATOR_STATUS_H
