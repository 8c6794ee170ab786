#include "lib/Machine/Target.h"
#include "test/Unit/Results.h"

#include "llvm/Support/ScopedPrinter.h"

#include <unistd.h>

using namespace multiramp;
using namespace multiramp::test;

static Machine machineOf(const char *target) {
  return must(lookupTarget(target)).machine;
}

TEST(Machine, TheNameOfACPUMayOverrideItsCaches) {
  Machine tiny = machineOf("znver3/l1=512/l3=4096/task-cycles=7");
  EXPECT_EQ(
      std::tuple(tiny.l1Bytes, tiny.l2Bytes, tiny.l3Bytes, tiny.taskCycles),
      std::tuple(512, machineOf("znver3").l2Bytes, 4096, 7));
  for (const char *bad : {"host/", "host/l1", "host/l1=0", "host/l4=1",
                          "host/l1=1/", "sm_90/l1=512"})
    EXPECT_FALSE(lookupTarget(bad)) << bad;
}

TEST(Machine, RegistersFollowFromTheInstructionSets) {
  for (auto [target, bits, count] :
       {std::tuple("x86-64-v2", 128, 16), std::tuple("znver3", 256, 16),
        std::tuple("znver4", 512, 32), std::tuple("neoverse-n1", 128, 32)}) {
    EXPECT_EQ(machineOf(target).vectorBits, bits) << target;
    EXPECT_EQ(machineOf(target).vectorRegisters, count) << target;
  }
  EXPECT_FALSE(machineOf("x86-64-v2").hasFma);
  EXPECT_FALSE(machineOf("x86-64").hasRounding);
  EXPECT_TRUE(machineOf("cortex-a53").dots.empty());
  EXPECT_FALSE(machineOf("neoverse-n1").dots.empty());
}

TEST(Machine, TheFirstMatchingRowApplies) {
  EXPECT_EQ(machineOf("znver5").l1Bytes, 48 << 10);
  EXPECT_EQ(machineOf("znver2").l2Bytes, 512 << 10);
  EXPECT_FALSE(machineOf("znver5").hasFastGathers);
  EXPECT_TRUE(machineOf("icelake-server").hasFastGathers);
  EXPECT_FALSE(machineOf("haswell").hasFastGathers);
  EXPECT_EQ(machineOf("apple-m1").lineBytes, 128);
  EXPECT_EQ(machineOf("neoverse-n1").lineBytes, 64);
}

TEST(Machine, GPUs) {
  EXPECT_EQ(machineOf("gfx942").subgroupSize, 64);
  EXPECT_EQ(machineOf("gfx1100").subgroupSize, 32);
  EXPECT_TRUE(machineOf("gfx900").dots.empty());
  EXPECT_FALSE(machineOf("gfx942").dots.empty());
  EXPECT_TRUE(machineOf("sm_90").isGPU);
  EXPECT_EQ(machineOf("sm_90").maxIterations, 0);
  EXPECT_EQ(machineOf("vulkan").maxIterations, 65535);
  EXPECT_FALSE(machineOf("vulkan").hasShuffles);
}

TEST(Machine, TheCachesOfTheHostAreDetected) {
  Machine host = machineOf("host");
  int64_t reported = sysconf(_SC_LEVEL2_CACHE_SIZE);
  EXPECT_TRUE(reported > 0 ? host.l2Bytes == reported : host.l2Bytes > 0);
}

TEST(Machine, ItsTextTellsMachinesApart) {
  Machine machine = machineOf("znver4"), other = machine;
  EXPECT_EQ(llvm::to_string(machine), llvm::to_string(other));
  other.l3Bytes *= 2;
  EXPECT_NE(llvm::to_string(machine), llvm::to_string(other));
  other = machine;
  other.dots.front().rhsUnsigned ^= true;
  EXPECT_NE(llvm::to_string(machine), llvm::to_string(other));
}
