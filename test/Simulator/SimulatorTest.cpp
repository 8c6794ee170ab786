// The simulator can fail. These tests call the stand-in drivers directly, with
// kernels that are written in LLVM IR.

#include "test/Simulator/Api.h"
#include "test/Simulator/Status.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"

#include <gmock/gmock.h>

#include <fstream>

using namespace multiramp::sim;
using testing::HasSubstr;

namespace {

constexpr unsigned kWords = 1024;

uint64_t addressOf(const void *pointer) {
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
    unsetenv("GPU_SIM_SECTORS");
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
      @local = internal addrspace(3) global [64 x i32] undef, align 4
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

  llvm::SmallString<64> folder;
  void *stream = nullptr;
  void *kernel = nullptr;
  uint64_t buffer = 0;
};

const std::string kOwnId = "%value = add i32 %x, 0  %index = add i32 %x, 0";

std::string reversal(const std::string &barrier) {
  return R"(%mine = getelementptr i32, ptr addrspace(3) @local, i32 %x
            store i32 %x, ptr addrspace(3) %mine
            )" +
         barrier + R"(
            %other = sub i32 63, %x
            %theirs = getelementptr i32, ptr addrspace(3) @local, i32 %other
            %value = load i32, ptr addrspace(3) %theirs
            %index = add i32 %x, 0)";
}

TEST_F(Simulator, ABarrierOrdersLocalMemory) {
  EXPECT_EQ(
      run(reversal("call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)"),
          2, 64),
      "");
  EXPECT_EQ(word(3), 60U);
}

TEST_F(Simulator, CatchesAMissingBarrier) {
  EXPECT_THAT(run(reversal(""), 1, 64), HasSubstr("a barrier is missing"));
}

TEST_F(Simulator, AWarpBarrierDoesNotOrderTwoWarps) {
  EXPECT_THAT(
      run(reversal("call void @llvm.nvvm.bar.warp.sync(i32 -1)"), 1, 64),
      HasSubstr("a barrier is missing"));
}

TEST_F(Simulator, ShufflesStayInTheWarp) {
  EXPECT_EQ(run(R"(%next = add i32 %x, 1
      %value = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %x, i32 %next, i32 31)
      %index = add i32 %x, 0)",
                1, 64),
            "");
  EXPECT_EQ(word(5), 6U);
  EXPECT_EQ(word(63), 32U);
}

TEST_F(Simulator, CatchesAMisalignedVectorLoad) {
  EXPECT_THAT(run(R"(%at = getelementptr i32, ptr addrspace(1) %out, i32 %x
                     %v = load <4 x i32>, ptr addrspace(1) %at, align 16
                     )" +
                      kOwnId,
                  1, 2),
              HasSubstr("thread (1, 0, 0): misaligned address"));
}

TEST_F(Simulator, CatchesAnAccessOutOfBoundsAndThenStaysFailed) {
  EXPECT_THAT(run("%value = add i32 0, 0  %index = add i32 %x, 1", 1, kWords),
              HasSubstr("thread (1023, 0, 0): stores 4 bytes"));
  EXPECT_EQ(cuMemAlloc_v2(&buffer, 4), IllegalAddress);
}

TEST_F(Simulator, CatchesABufferFreedBeforeItsKernelRan) {
  ASSERT_EQ(load(kOwnId), Success);
  EXPECT_EQ(launch({1, 1, 1}, 1), Success);
  EXPECT_EQ(cuMemFree_v2(buffer), Success);
  EXPECT_THAT(complaint(), HasSubstr("in no live buffer"));
}

TEST_F(Simulator, CountsTheSectorsThatSwappedAxesCost) {
  std::string log = (folder + "/sectors").str();
  setenv("GPU_SIM_SECTORS", log.c_str(), 1);
  auto matrix = [](const char *row, const char *column) {
    return llvm::formatv(
               "%start = mul i32 {0}, 32  %index = add i32 %start, {1} "
               "%value = add i32 0, 0",
               row, column)
        .str();
  };
  EXPECT_EQ(run(matrix("%block", "%x"), 32, 32), "");
  EXPECT_EQ(run(matrix("%x", "%block"), 32, 32), "");
  std::stringstream lines;
  lines << std::ifstream(log).rdbuf();
  EXPECT_EQ(lines.str(), "k 128 128\nk 1024 128\n");
}

TEST_F(Simulator, WorkHappensOnlyWhenItIsWaitedFor) {
  uint64_t pinned = 0;
  void *event = nullptr;
  ASSERT_EQ(load(kOwnId), Success);
  ASSERT_EQ(cuMemHostAlloc(&pinned, 4, 0), Success);
  ASSERT_EQ(cuEventCreate(&event, 0), Success);
  auto &seen = *reinterpret_cast<uint32_t *>(pinned) = 0;
  EXPECT_EQ(launch({1, 1, 1}, 8), Success);
  EXPECT_EQ(cuMemcpyDtoHAsync_v2(pinned, buffer + 28, 4, stream), Success);
  EXPECT_EQ(cuEventRecord(event, stream), Success);
  EXPECT_EQ(cuEventQuery(event), NotReady);
  EXPECT_EQ(cuStreamSynchronize(nullptr), Success);
  EXPECT_EQ(seen, 0U);
  EXPECT_EQ(cuEventSynchronize(event), Success);
  EXPECT_EQ(seen, 7U);
}

TEST_F(Simulator, RefusesWhatHardwareRefuses) {
  EXPECT_EQ(load("%c = call i32 @llvm.nvvm.read.ptx.sreg.clock() " + kOwnId),
            InvalidImage);
  ASSERT_EQ(load(kOwnId), Success);
  EXPECT_EQ(launch({1, 65536, 1}, 1), InvalidValue);
  EXPECT_EQ(launch({0, 1, 1}, 1), InvalidValue);
  EXPECT_EQ(launch({1, 1, 1}, 1025), InvalidValue);
  EXPECT_EQ(launch({1, 1, 1}, 1, 4), InvalidValue);
  EXPECT_EQ(cuMemcpyDtoDAsync_v2(buffer, buffer + 4, kWords * 4, stream),
            InvalidValue);

  void *context = nullptr;
  EXPECT_EQ(cuCtxPopCurrent_v2(&context), Success);
  EXPECT_EQ(launch({1, 1, 1}, 1), InvalidContext);
  EXPECT_EQ(cuCtxPushCurrent_v2(context), Success);
}

TEST_F(Simulator, TheHostMayNotTouchDeviceMemory) {
  EXPECT_DEATH(*reinterpret_cast<volatile char *>(buffer) = 1, "");
}

TEST_F(Simulator, AnyCallCanBeMadeToFail) {
  uint64_t address = 0;
  setenv("GPU_SIM_FAIL", "cuMemAlloc:1", 1);
  EXPECT_EQ(cuMemAlloc_v2(&address, 4), Success);
  EXPECT_EQ(cuMemAlloc_v2(&address, 4), OutOfMemory);
  setenv("GPU_SIM_FAIL", "hipSetDevice:0:101", 1);
  EXPECT_EQ(hipSetDevice(0), InvalidDevice);
}

} // namespace
