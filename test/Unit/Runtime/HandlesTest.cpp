// A handle that holds nothing gives errors, and a misused one stays usable.

#include "test/Unit/Runtime/Support/LazyFixture.h"

#include <algorithm>

namespace multiramp::test {
namespace {

using Handles = LazyFixture;

TEST_F(Handles, AQueueThatWasMovedFromRefusesEverything) {
  Buffer in = make(iota(4)), out = zeros();
  Queue heir = std::move(queue);
  const char *moved = "the queue was moved from";
  EXPECT_ERROR(queue.call(kernel, {}), moved);
  EXPECT_ERROR(launchAdd(queue, kernel, in, out, 1), moved);
  EXPECT_ERROR(queue.copy(in, out), moved);
  EXPECT_ERROR(queue.flush(), moved);
  EXPECT_ERROR(queue.sync(), moved);
  EXPECT_ERROR(queue.record(), moved);
  EXPECT_ERROR(queue.waitFor(must(heir.record())), moved);
  must(launchAdd(heir, kernel, in, out, 1));
  EXPECT_EQ(readInts(out), iota(4, 1));
}

TEST_F(Handles, EmptyOnesAreRefused) {
  Buffer buffer;
  const char *empty = "is empty or was released";
  EXPECT_ERROR(buffer.getDevice(), empty);
  EXPECT_ERROR(buffer.read<int32_t>(), empty);
  EXPECT_ERROR(buffer.readBytes({}), empty);
  EXPECT_ERROR(buffer.view(0, Layout::rowMajor(ElementType::I32, {1})), empty);
  EXPECT_ERROR(queue.copy(buffer, zeros()), empty);
  EXPECT_ERROR(Kernel().getMaxGroupItems(), "the kernel is empty");
  EXPECT_FALSE(Kernel());
  EXPECT_TRUE(kernel);
  EXPECT_FALSE(Event());
  EXPECT_TRUE(must(queue.record()));
}

TEST_F(Handles, ABadLayoutIsRefused) {
  EXPECT_ERROR(device.allocate(Layout{ElementType::I32, {2, 3}, {1}}),
               "2 sizes but 1 strides");
  Buffer bytes = must(device.allocate(ElementType::I8, {16}));
  Buffer odd = must(bytes.view(1, Layout::rowMajor(ElementType::I8, {8})));
  EXPECT_ERROR(odd.view(0, Layout::rowMajor(ElementType::I32, {2})),
               "the view is not aligned for i32");
}

TEST(Devices, TheListOfAllHasTheCPU) {
  EXPECT_EQ(std::ranges::count(Device::list(), "cpu", &DeviceInfo::backend), 1);
}

} // namespace
} // namespace multiramp::test
