// What a forked child can do with the handles of its parent.

#include "multiramp/Backend.h"
#include "test/Conformance/Conformance.h"
#include "test/Unit/Children.h"

namespace multiramp::test {
namespace {

const TestKernel kAdd{"arguments", "add"};
constexpr std::string_view kInherited = "before this process was forked";

TEST_P(Conformance, AForkedChildMayJustExit) {
  Buffer data = make(iota(8));
  must(queue.launch(load(kAdd), Grid::ndrange({8}), {data, data, 1}));
  must(queue.flush());
  EXPECT_TRUE(succeedsInChild([] {}));
  EXPECT_EQ(readInts(data), iota(8, 1));
}

TEST_P(Conformance, AForkedChildUsesACpuAndIsRefusedAGpu) {
  Kernel kernel = load(kAdd);
  Buffer data = make(iota(512)), other = make(iota(512));
  auto add = [&] {
    return queue.launch(kernel, Grid::groups({64}, {8}), {data, data, 1});
  };
  must(add());
  Event event = must(queue.record());
  must(add());
  bool isImmediate = queue.getPendingDispatches() == 0;

  auto use = [&] {
    must(add());
    EXPECT_EQ(readInts(data), iota(512, 3));
  };
  auto beRefused = [&] {
    EXPECT_ERROR(add(), kInherited);
    EXPECT_ERROR(queue.call(kernel, {}), kInherited);
    EXPECT_ERROR(queue.copy(data, other), kInherited);
    EXPECT_ERROR(queue.flush(), kInherited);
    EXPECT_ERROR(queue.sync(), kInherited);
    EXPECT_ERROR(queue.record(), kInherited);
    EXPECT_ERROR(queue.waitFor(event), kInherited);
    EXPECT_ERROR(event.wait(), kInherited);
    EXPECT_ERROR(event.getTimeSince(event), kInherited);
    EXPECT_ERROR(data.read<int32_t>(), kInherited);
    EXPECT_ERROR(data.write(iota(512)), kInherited);
    EXPECT_ERROR(device.allocate(ElementType::I8, {1}), kInherited);
    EXPECT_ERROR(device.wrap(64, data.getLayout()), kInherited);
    EXPECT_ERROR(device.createQueue(), kInherited);
    EXPECT_ERROR(device.load(kernel.getArtifact()), kInherited);
    if (info.backend != "cpu" && backend::findDriver(info.backend)) {
      EXPECT_ERROR(Device::open(info.backend), kInherited);
      EXPECT_ERROR(Device::list(info.backend), kInherited);
    }
  };
  EXPECT_TRUE(succeedsInChild([&] {
    isImmediate ? use() : beRefused();
    // The last of each handle, while a dispatch is pending.
    device = must(Device::open("cpu"));
    queue = must(device.createQueue());
    kernel = {};
    data = other = {};
    event = {};
  }));
  EXPECT_EQ(readInts(data), iota(512, 2));
}

} // namespace
} // namespace multiramp::test
