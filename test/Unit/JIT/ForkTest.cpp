// A child that is forked while other threads use the JIT and the CPU device.

#include "test/Unit/Children.h"
#include "test/Unit/JIT/Fixture.h"

#include <thread>

using namespace multiramp;
using namespace multiramp::test;

namespace {

TEST(ForkTest, AChildInheritsNoLockOfTheJITOrTheCpu) {
  JIT jit({.maxDiskCacheBytes = 0});
  Device device = must(Device::open("cpu"));
  Result<Kernel> inherited = jit.compile(addConstant(1), device);
  auto allocate = [&] {
    EXPECT_EQ(readInts(must(device.upload(iota(4)))), iota(4));
  };
  auto compile = [&](int addend) {
    EXPECT_EQ(call(device, jit.compile(addConstant(addend), device), {5}),
              5 + addend);
  };
  std::jthread allocator([&](const std::stop_token &stop) {
    while (!stop.stop_requested())
      allocate();
  });
  std::jthread compiler([&](const std::stop_token &stop) {
    for (int addend = 2; !stop.stop_requested(); ++addend)
      compile(addend);
  });
  for (int child = 1; child <= 12; ++child)
    ASSERT_TRUE(succeedsInChild([&] {
      EXPECT_EQ(call(device, inherited, {5}), 6);
      allocate();
      compile(-child);
    }));
}

TEST(ForkTest, AChildOpensAGpuThatItsParentNeverStarted) {
  // A fresh process, since other tests may have started the driver.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  auto openInChild = [] {
    return succeedsInChild([] {
      Device device = must(Device::open("vulkan"));
      EXPECT_EQ(call(device, JIT().compile(addConstant(1), device), {5}), 6);
    });
  };
  EXPECT_EXIT(std::exit(openInChild() ? 0 : 1), testing::ExitedWithCode(0), "");
}

} // namespace
