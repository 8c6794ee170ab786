// Calls the stand-in CUDA driver directly, with kernels in LLVM IR.

#ifndef MULTIRAMP_TEST_SIMULATOR_FIXTURE_H
#define MULTIRAMP_TEST_SIMULATOR_FIXTURE_H

#include "test/Simulator/Api.h"
#include "test/Simulator/Status.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/xxhash.h"

#include <gmock/gmock.h>

#include <fstream>

namespace multiramp::sim {

inline constexpr unsigned kWords = 1024;

inline uint64_t addressOf(const void *pointer) {
  return reinterpret_cast<uint64_t>(pointer);
}

class Simulator : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("gpu-sim", folder));
    setenv("MULTIRAMP_DUMP_DIR", folder.c_str(), 1);
    void *context = nullptr;
    ASSERT_EQ(cuInit(0), Success);
    ASSERT_EQ(cuDevicePrimaryCtxRetain(&context, 0), Success);
    ASSERT_EQ(cuCtxPushCurrent_v2(context), Success);
    ASSERT_EQ(cuStreamCreate(&stream, 1), Success);
    ASSERT_EQ(cuMemAlloc_v2(&buffer, kWords * 4), Success);
  }

  void TearDown() override {
    unsetenv("GPU_SIM_FAIL");
    unsetenv("GPU_SIM_COUNTS");
    EXPECT_EQ(cuCtxPopCurrent_v2(nullptr), Success);
    EXPECT_EQ(cuDevicePrimaryCtxRelease_v2(0), Success);
    EXPECT_FALSE(llvm::sys::fs::remove_directories(folder));
  }

  /// The body sees the buffer as %out, and its ids as %x and %block. It defines
  /// %value and %index, for `out[index] = value`.
  int load(const std::string &body) {
    std::string image = ".target sm_80 // " + body;
    std::ofstream(
        llvm::formatv("{0}/k-{1}.ll", folder,
                      llvm::utohexstr(llvm::xxh3_64bits(image), true, 16)))
        << R"(
      @local = internal addrspace(3) global [1024 x i32] undef, align 16
      define ptx_kernel void @k(ptr addrspace(1) %out) {
        %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
        %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
        )"
        << body << R"(
        %place = getelementptr i32, ptr addrspace(1) %out, i32 %index
        store i32 %value, ptr addrspace(1) %place
        ret void
      })";
    void *module = nullptr;
    int code = cuModuleLoadDataEx(&module, image.c_str(), 0, nullptr, nullptr);
    return code != Success ? code : cuModuleGetFunction(&kernel, module, "k");
  }

  int launch(Dim3 grid, unsigned threads, size_t argumentBytes = 8) {
    void *extra[] = {reinterpret_cast<void *>(1), &buffer,
                     reinterpret_cast<void *>(2), &argumentBytes, nullptr};
    return cuLaunchKernel(kernel, grid[0], grid[1], grid[2], threads, 1, 1, 0,
                          stream, nullptr, extra);
  }

  /// Waits, and returns what the driver printed.
  std::string complaint() {
    testing::internal::CaptureStderr();
    int code = cuStreamSynchronize(stream);
    std::string printed = testing::internal::GetCapturedStderr();
    EXPECT_EQ(code == Success, printed.empty());
    return printed;
  }

  std::string run(const std::string &body, unsigned blocks, unsigned threads) {
    EXPECT_EQ(load(body), Success);
    EXPECT_EQ(launch({blocks, 1, 1}, threads), Success);
    return complaint();
  }

  uint32_t word(unsigned index) {
    uint32_t value = 0;
    EXPECT_EQ(cuMemcpyDtoHAsync_v2(addressOf(&value), buffer + (4 * index), 4,
                                   stream),
              Success);
    return value;
  }

  /// Runs a kernel, and gives one of its counts.
  int64_t count(const char *name, const std::string &body, unsigned blocks,
                unsigned threads) {
    std::string log = (folder + "/counts").str();
    setenv("GPU_SIM_COUNTS", log.c_str(), 1);
    EXPECT_EQ(run(body, blocks, threads), "");
    std::string line;
    std::getline(std::ifstream(log), line);
    EXPECT_FALSE(llvm::sys::fs::remove(log));
    llvm::json::Value counts = llvm::cantFail(llvm::json::parse(line));
    EXPECT_EQ(counts.getAsObject()->getString("kernel"), "k");
    return counts.getAsObject()->getInteger(name).value_or(-1);
  }

  llvm::SmallString<64> folder;
  void *stream = nullptr;
  void *kernel = nullptr;
  uint64_t buffer = 0;
};

inline const std::string kOwnId =
    "%value = add i32 %x, 0  %index = add i32 %x, 0";
inline const std::string kBarrier =
    " call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0) ";

} // namespace multiramp::sim

#endif // MULTIRAMP_TEST_SIMULATOR_FIXTURE_H
