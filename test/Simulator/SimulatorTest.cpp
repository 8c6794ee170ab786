// The simulator can fail: each fault that it claims to catch is planted here.

#include "test/Simulator/Fixture.h"

using namespace multiramp::sim;
using testing::HasSubstr;

namespace {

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

TEST_F(Simulator, CatchesAReadThatRacesWithAtomics) {
  const std::string update =
      "%old = atomicrmw add ptr addrspace(3) @local, i32 1 monotonic ";
  const std::string read = "%value = load i32, ptr addrspace(3) @local "
                           "%index = add i32 %x, 0";
  EXPECT_EQ(run(update + kBarrier + read, 1, 64), "");
  EXPECT_THAT(run(update + read, 1, 64), HasSubstr("updated: a barrier"));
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
                     %v = load volatile <4 x i32>, ptr addrspace(1) %at, align 16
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
