// Our declarations for CUDA and HIP against the vendors' headers and libraries,
// where those are installed; and what a machine without them is told.

#include "lib/Runtime/CUDA/Library.h"
#include "lib/Runtime/HIP/Library.h"
#include "lib/Runtime/Vendor/Driver.h"
#include "test/Unit/Results.h"

#ifdef MULTIRAMP_HAS_CUDA_HEADER
#include <cuda.h>
#endif
#ifdef MULTIRAMP_HAS_HIP_HEADER
#include <hip/hip_runtime_api.h>
#endif

namespace multiramp::test {
namespace {

using vendor::Handle;

/// How a value is passed. An address is an integer to one vendor and a pointer
/// to the other; a pointer to a number must agree on that number's size.
template <typename T>
std::string describeType() {
  using Target = std::remove_cv_t<std::remove_pointer_t<T>>;
  if constexpr (std::is_pointer_v<T> && std::is_scalar_v<Target>)
    return describeType<Target>() + "*";
  else
    return (std::is_floating_point_v<T> ? "f" : "i") +
           std::to_string(sizeof(T));
}

template <typename Ours>
struct Declaration;

template <typename R, typename... Args>
struct Declaration<R(Args...)> {
  static std::vector<std::string> describe() {
    return {describeType<R>(), describeType<Args>()...};
  }
};

#define CHECK(name, symbol, ...)                                               \
  EXPECT_EQ(Declaration<int(__VA_ARGS__)>::describe(),                         \
            Declaration<decltype(symbol)>::describe())                         \
      << #symbol;

TEST(VendorHeaders, Cuda) {
#ifdef MULTIRAMP_HAS_CUDA_HEADER
#define CHECK_SHARED(name, symbol, hip, ...) CHECK(name, symbol, __VA_ARGS__)
  MULTIRAMP_VENDOR_FUNCTIONS(CHECK_SHARED)
  MULTIRAMP_CUDA_FUNCTIONS(CHECK)
#undef CHECK_SHARED
  const std::pair<int64_t, int64_t> constants[] = {
      {vendor::kMaxThreadsPerBlockAttribute,
       CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
      {vendor::kEventWithoutTiming, CU_EVENT_DISABLE_TIMING},
      {vendor::kLaunchBufferMark, CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT},
      {vendor::kLaunchSizeMark, CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT},
      {cuda::kLaunchEndMark, CU_LAUNCH_PARAM_END_AS_INT},
      {cuda::MaxThreadsPerBlock, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
      {cuda::MaxBlockDimX, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X},
      {cuda::MaxBlockDimX + 1, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y},
      {cuda::MaxBlockDimX + 2, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z},
      {cuda::MaxGridDimX, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X},
      {cuda::MaxGridDimX + 1, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y},
      {cuda::MaxGridDimX + 2, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z},
      {cuda::MaxSharedMemoryPerBlock,
       CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK},
      {cuda::WarpSize, CU_DEVICE_ATTRIBUTE_WARP_SIZE},
      {cuda::ComputeCapabilityMajor,
       CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
      {cuda::ComputeCapabilityMinor,
       CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
      {cuda::ErrorLog, CU_JIT_ERROR_LOG_BUFFER},
      {cuda::ErrorLogBytes, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES}};
  for (auto [ours, theirs] : constants)
    EXPECT_EQ(ours, theirs);
#else
  GTEST_SKIP() << "cuda.h is not installed";
#endif
}

TEST(VendorHeaders, Hip) {
#ifdef MULTIRAMP_HAS_HIP_HEADER
#define CHECK_SHARED(name, cuda, symbol, ...) CHECK(name, symbol, __VA_ARGS__)
  MULTIRAMP_VENDOR_FUNCTIONS(CHECK_SHARED)
  MULTIRAMP_HIP_FUNCTIONS(CHECK)
#undef CHECK_SHARED
  EXPECT_EQ(Declaration<const char *(int)>::describe(),
            Declaration<decltype(hipGetErrorName)>::describe());
  EXPECT_EQ(vendor::kMaxThreadsPerBlockAttribute,
            HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  EXPECT_EQ(vendor::kEventWithoutTiming, unsigned{hipEventDisableTiming});
  EXPECT_EQ(Handle(vendor::kLaunchBufferMark), HIP_LAUNCH_PARAM_BUFFER_POINTER);
  EXPECT_EQ(Handle(vendor::kLaunchSizeMark), HIP_LAUNCH_PARAM_BUFFER_SIZE);
  EXPECT_EQ(Handle(hip::kLaunchEndMark), HIP_LAUNCH_PARAM_END);
  EXPECT_EQ(sizeof(hip::Properties), sizeof(hipDeviceProp_tR0600));
#define CHECK_FIELD(field)                                                     \
  EXPECT_EQ(offsetof(hip::Properties, field),                                  \
            offsetof(hipDeviceProp_tR0600, field));                            \
  EXPECT_EQ(sizeof(hip::Properties::field), sizeof(hipDeviceProp_tR0600::field))
  CHECK_FIELD(name);
  CHECK_FIELD(totalGlobalMem);
  CHECK_FIELD(sharedMemPerBlock);
  CHECK_FIELD(warpSize);
  CHECK_FIELD(maxThreadsPerBlock);
  CHECK_FIELD(maxThreadsDim);
  CHECK_FIELD(maxGridSize);
  CHECK_FIELD(gcnArchName);
#else
  GTEST_SKIP() << "the headers of ROCm 6 or later are not installed";
#endif
}

/// The toolkit's stub has every symbol of the driver, and fails every call.
TEST(VendorLibraries, CudaHasOurSymbols) {
#ifdef MULTIRAMP_CUDA_STUB
  vendor::Driver driver(cuda::createLibrary({MULTIRAMP_CUDA_STUB}));
  EXPECT_ERROR(driver.listDevices(), "cuInit failed");
#else
  GTEST_SKIP() << "the CUDA toolkit is not installed";
#endif
}

TEST(VendorLibraries, AMissingLibraryOrSymbolIsNamed) {
  vendor::Driver absent(hip::createLibrary({"libfirst.so", "libsecond.so"}));
  EXPECT_ERROR(Device::open(absent, 0), "cannot load the hip driver: libfirst");
  EXPECT_ERROR(Device::open(absent, 0), "libsecond.so");
  vendor::Driver other(cuda::createLibrary({"libm.so.6"}));
  EXPECT_ERROR(Device::open(other, 0), "libm.so.6 is too old: it lacks cuInit");
}

} // namespace
} // namespace multiramp::test
