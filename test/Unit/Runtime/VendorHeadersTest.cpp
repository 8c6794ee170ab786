// Our declarations for CUDA and HIP against the vendors' headers and libraries,
// where those are installed; and what a machine without them is told.

#include "lib/Runtime/CUDA/Library.h"
#include "lib/Runtime/HIP/Library.h"
#include "lib/Runtime/Vendor/Driver.h"
#include "test/Unit/Children.h"
#include "test/Unit/Results.h"

#include <filesystem>

#include <dlfcn.h>

#if MULTIRAMP_HAS_CUDA_INCLUDE
#include <cuda.h>
#endif
#if MULTIRAMP_HAS_HIP_INCLUDE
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
#if MULTIRAMP_HAS_CUDA_INCLUDE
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
  for (int status :
       {CUDA_ERROR_ILLEGAL_ADDRESS, CUDA_ERROR_LAUNCH_TIMEOUT,
        CUDA_ERROR_HARDWARE_STACK_ERROR, CUDA_ERROR_ILLEGAL_INSTRUCTION,
        CUDA_ERROR_MISALIGNED_ADDRESS, CUDA_ERROR_INVALID_ADDRESS_SPACE,
        CUDA_ERROR_INVALID_PC, CUDA_ERROR_LAUNCH_FAILED,
#if CUDA_VERSION >= 13000
        CUDA_ERROR_CONTAINED, CUDA_ERROR_TENSOR_MEMORY_LEAK,
        CUDA_ERROR_MPS_CLIENT_TERMINATED,
#endif
        CUDA_ERROR_EXTERNAL_DEVICE})
    EXPECT_TRUE(cuda::isSticky(status)) << status;
  EXPECT_FALSE(cuda::isSticky(CUDA_ERROR_OUT_OF_MEMORY));
  EXPECT_FALSE(cuda::isSticky(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES));
#else
  GTEST_SKIP() << "cuda.h is not installed";
#endif
}

TEST(VendorHeaders, Hip) {
#if MULTIRAMP_HAS_HIP_INCLUDE
#define CHECK_SHARED(name, cuda, symbol, ...) CHECK(name, symbol, __VA_ARGS__)
  MULTIRAMP_VENDOR_FUNCTIONS(CHECK_SHARED)
  MULTIRAMP_HIP_5_FUNCTIONS(CHECK)
#undef CHECK_SHARED
  EXPECT_EQ(Declaration<int()>::describe(),
            Declaration<decltype(hipPeekAtLastError)>::describe());
  EXPECT_EQ(Declaration<int()>::describe(),
            Declaration<decltype(hipGetLastError)>::describe());
  EXPECT_EQ(Declaration<const char *(int)>::describe(),
            Declaration<decltype(hipGetErrorName)>::describe());
  EXPECT_EQ(vendor::kMaxThreadsPerBlockAttribute,
            HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  EXPECT_EQ(vendor::kEventWithoutTiming, unsigned{hipEventDisableTiming});
  EXPECT_EQ(Handle(vendor::kLaunchBufferMark), HIP_LAUNCH_PARAM_BUFFER_POINTER);
  EXPECT_EQ(Handle(vendor::kLaunchSizeMark), HIP_LAUNCH_PARAM_BUFFER_SIZE);
  EXPECT_EQ(Handle(hip::kLaunchEndMark), HIP_LAUNCH_PARAM_END);
#else
  GTEST_SKIP() << "HIP's headers are not installed";
#endif
}

TEST(VendorHeaders, HipProperties) {
#if MULTIRAMP_HAS_ROCM_6
  MULTIRAMP_HIP_6_FUNCTIONS(CHECK)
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
#if MULTIRAMP_HAS_CUDA_STUB
  vendor::VendorDriver driver(cuda::createLibrary({MULTIRAMP_CUDA_STUB}));
  EXPECT_ERROR(driver.listDevices(), "cuInit failed");
#else
  GTEST_SKIP() << "the CUDA toolkit is not installed";
#endif
}

TEST(VendorLibraries, AMissingLibraryOrSymbolIsNamed) {
  vendor::VendorDriver absent(
      hip::createLibrary({"libfirst.so", "libsecond.so"}));
  EXPECT_ERROR(Device::open(absent, 0), "cannot load the hip driver: libfirst");
  EXPECT_ERROR(Device::open(absent, 0), "libsecond.so");
  vendor::VendorDriver other(cuda::createLibrary({"libm.so.6"}));
  EXPECT_ERROR(Device::open(other, 0), "libm.so.6 is too old: it lacks cuInit");
}

TEST(VendorLibraries, ACopyThatTheProcessHasLoadedComesFirst) {
  namespace fs = std::filesystem;
  std::string folder = testing::TempDir() + "multiramp-XXXXXX";
  ASSERT_NE(mkdtemp(folder.data()), nullptr);
  // Any library can stand in, since the error says which one was taken.
  Dl_info zlib;
  ASSERT_NE(dladdr(dlsym(dlopen("libz.so.1", RTLD_NOW), "crc32"), &zlib), 0);
  auto load = [&](const char *name) {
    fs::path copy = fs::path(folder) / name;
    fs::copy_file(zlib.dli_fname, copy, fs::copy_options::skip_existing);
    EXPECT_NE(dlopen(copy.c_str(), RTLD_NOW | RTLD_LOCAL), nullptr);
    return copy.string();
  };
  // Python wheels bundle a library under its own name, or with a hash.
  for (const char *name : {"libamdhip64.so", "libamdhip64-5f3a9c.so.6"})
    EXPECT_TRUE(succeedsInChild([&] {
      load("libamdhip64_tracer.so");
      std::string bundled = load(name);
      EXPECT_ERROR(vendor::VendorDriver(hip::createLibrary()).listDevices(),
                   bundled + " is too old: it lacks hipInit");
    }));
  fs::remove_all(folder);
}

} // namespace
} // namespace multiramp::test
