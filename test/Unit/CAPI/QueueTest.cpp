#include "test/Unit/CAPI/Fixture.h"

#include <dlpack/dlpack.h>

namespace multiramp::test {
namespace {

using testing::ElementsAre;

DLTensor describe(Ints &x) {
  return {.data = x.values.data(),
          .device = {kDLCPU, 0},
          .ndim = 1,
          .dtype = {kDLInt, 32, 1},
          .shape = &x.size};
}

class CAPIQueue : public testing::TestWithParam<const char *>, public Session {
protected:
  CAPIQueue() : Session(GetParam()) {}

  Buffer upload(const Ints &host) {
    Buffer buffer;
    MrLayout layout = host.getLayout();
    must(mrBufferAllocate(device, &layout, buffer.reset()));
    must(mrBufferWrite(buffer, host.values.data(), 4 * host.size));
    return buffer;
  }

  static std::vector<int32_t> read(const MrBuffer *buffer) {
    MrLayout layout;
    must(mrBufferGetLayout(buffer, &layout));
    std::vector<int32_t> values(layout.sizes[0]);
    must(mrBufferRead(buffer, values.data(), 4 * values.size()));
    return values;
  }

  Kernel add = compile(makeSource(kAdd));
};

INSTANTIATE_TEST_SUITE_P(, CAPIQueue, testing::Values("cpu", "vulkan"),
                         [](auto info) { return std::string(info.param); });

TEST_P(CAPIQueue, ListsItsDevice) {
  MrDeviceInfo opened = {.structSize = sizeof opened}, listed = opened;
  must(mrDeviceGetInfo(device, &opened));
  Owner<MrDeviceList, mrDeviceListDestroy> list;
  must(mrDeviceListCreate(GetParam(), list.reset()));
  must(mrDeviceListGetInfo(list, 0, &listed));
  EXPECT_STREQ(listed.backend, GetParam());
  EXPECT_STREQ(listed.name, opened.name);
  EXPECT_GE(listed.maxGroupItems, 128);
  EXPECT_TRUE(listed.features & MR_FEATURE_ATOMICS32);
  EXPECT_ERROR(mrDeviceListGetInfo(list, mrDeviceListGetCount(list), &listed),
               "there is no device");
  EXPECT_ERROR(mrDeviceListCreate("abacus", list.reset()), "abacus");
}

TEST_P(CAPIQueue, TakesEachKindOfArgument) {
  Ints x({1, 2, 3});
  must(call(add, {mrArgumentFromUnsigned(UINT32_MAX), x}));
  must(call(add, {mrArgumentFromBits(MR_U32, 10), x}));
  DLTensor tensor = describe(x);
  must(call(add, {mrArgumentFromInt(100), mrArgumentFromDLPack(&tensor)}));
  EXPECT_THAT(x.values, ElementsAre(110, 111, 112));
  EXPECT_EQ(result, 3);

  EXPECT_ERROR(call(add, {mrArgumentFromFloat(0.5), x}), "must be i32");
  EXPECT_ERROR(
      call(add, {mrArgumentFromInt(1),
                 mrArgumentFromConstArray(x.values.data(), x.getLayout())}),
      "is constant");
}

TEST_P(CAPIQueue, RunsOnViewsAndCopies) {
  Buffer whole = upload(Ints({1, 2, 3, 4})), copy = upload(Ints({0, 0})), view;
  const int64_t two = 2, back = -3;
  MrLayout layout = {MR_I32, 1, &two};
  must(mrBufferCreateView(whole, 1, &layout, view.reset()));
  must(call(add, {mrArgumentFromInt(10), mrArgumentFromBuffer(view)}));
  must(mrQueueCopy(queue, view, copy));
  must(mrQueueFlush(queue));
  must(mrQueueSync(queue));
  EXPECT_THAT(read(whole), ElementsAre(1, 12, 13, 4));
  EXPECT_THAT(read(copy), ElementsAre(12, 13));

  layout.strides = &back;
  must(mrBufferCreateView(whole, 3, &layout, view.reset()));
  MrMemoryStatistics memory = {.structSize = sizeof memory};
  must(mrDeviceGetMemoryStatistics(device, &memory));
  EXPECT_GE(memory.usedBytes, 24);
  whole.reset();
  device.reset();
  EXPECT_THAT(read(view), ElementsAre(4, 1));
}

TEST_P(CAPIQueue, OrdersAndTimesWorkByEvents) {
  Buffer x = upload(Ints({1}));
  Event start, end;
  must(mrQueueRecord(queue, start.reset()));
  must(call(add, {mrArgumentFromInt(1), mrArgumentFromBuffer(x)}));
  must(mrQueueRecord(queue, end.reset()));
  Queue other;
  must(mrQueueCreate(device, nullptr, other.reset()));
  must(mrQueueWaitFor(other, end));
  must(mrEventWait(end));
  int64_t nanoseconds = -1;
  must(mrEventGetTimeSince(end, start, &nanoseconds));
  EXPECT_GE(nanoseconds, 0);
  EXPECT_THAT(read(x), ElementsAre(2));
}

TEST(CAPIBatching, FollowsTheQueueOptions) {
  Session session("vulkan");
  Kernel fill = session.compile(makeSource(R"(
func.func @fill(%n: i32, %x: memref<4xi32>) {
  affine.parallel (%i) = (0) to (4) { affine.store %n, %x[%i] : memref<4xi32> }
  return
})"));
  Buffer x;
  const int64_t four = 4;
  MrLayout layout = {MR_I32, 1, &four};
  must(mrBufferAllocate(session.device, &layout, x.reset()));
  auto callThrice = [&](MrQueueOptions options) {
    options.structSize = sizeof options;
    Queue queue;
    must(mrQueueCreate(session.device, &options, queue.reset()));
    MrArgument arguments[] = {mrArgumentFromInt(1), mrArgumentFromBuffer(x)};
    for (int round = 0; round < 3; ++round)
      must(mrQueueCall(queue, fill, arguments, 2, nullptr, 0));
    MrQueueStatistics counts = {.structSize = sizeof counts};
    must(mrQueueGetStatistics(queue, &counts));
    return std::vector{counts.submits, counts.pendingDispatches};
  };
  EXPECT_THAT(callThrice({}), ElementsAre(0, 3));
  EXPECT_THAT(callThrice({.eager = true}), ElementsAre(3, 0));
  EXPECT_THAT(callThrice({.maxBatchCommands = 2}), ElementsAre(1, 1));
}

TEST(CAPIDevice, WrapsMemoryAndPassesOnSettings) {
  Session session;
  Ints x({1, 2});
  Buffer buffer;
  MrLayout layout = x.getLayout();
  must(mrBufferWrap(session.device, reinterpret_cast<uint64_t>(x.values.data()),
                    &layout, buffer.reset()));
  must(session.call(session.compile(makeSource(kAdd)),
                    {mrArgumentFromInt(1), mrArgumentFromBuffer(buffer)}));
  EXPECT_THAT(x.values, ElementsAre(2, 3));

  DLTensor tensor = describe(x);
  must(mrBufferWrapDLPack(session.device, &tensor, buffer.reset()));
  const int32_t written[] = {8, 9};
  must(mrBufferWrite(buffer, written, sizeof written));
  EXPECT_THAT(x.values, ElementsAre(8, 9));

  MrSetting setting = {"colour", "red"};
  MrDeviceOptions options = {
      .structSize = sizeof options, .settings = &setting, .settingCount = 1};
  Device device;
  EXPECT_ERROR(mrDeviceOpen("cpu", &options, device.reset()), "colour");
}

TEST(CAPIDevice, UsesTheCallersPoolAndReleasesItOnce) {
  struct Pool {
    int64_t tasks = 0, releases = 0;
  } pool;
  MrDeviceOptions options = {
      .structSize = sizeof options,
      .parallelFor =
          [](void *self, int64_t count, MrTask task, void *closure) {
            static_cast<Pool *>(self)->tasks += count;
            for (int64_t n = count; n > 0; --n)
              task(closure, n - 1, n);
          },
      .releasePool = [](void *self) { ++static_cast<Pool *>(self)->releases; },
      .pool = &pool};
  {
    Session session("cpu", &options);
    Kernel add = session.compile(makeSource(kAdd));
    session.device.reset();
    Ints x(std::vector<int32_t>(1 << 22, 1));
    must(session.call(add, {mrArgumentFromInt(1), x}));
    EXPECT_EQ(std::ranges::count(x.values, 2), x.size);
    EXPECT_GT(pool.tasks, 1);
    EXPECT_EQ(pool.releases, 0);
  }
  EXPECT_EQ(pool.releases, 1);

  Device device;
  EXPECT_ERROR(mrDeviceOpen("abacus", &options, device.reset()), "abacus");
  EXPECT_EQ(pool.releases, 2);
}

} // namespace
} // namespace multiramp::test
