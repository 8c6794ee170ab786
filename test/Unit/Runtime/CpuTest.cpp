// The services that the CPU back end gives compiled code.

#include "test/Unit/Allocations.h"
#include "test/Unit/Runtime/Support/NativeKernels.h"

#include <dlpack/dlpack.h>

#include <atomic>
#include <thread>

namespace multiramp::test {
namespace {

struct Block {
  int32_t *data;
  int64_t size;
  int64_t *result;
};

Kernel loadFunction(const Device &device, cpu::FunctionEntry entry) {
  Artifact artifact{.backend = "cpu",
                    .entry = "f",
                    .signature = {{Parameter::buffer("x", ElementType::I32, 1,
                                                     Access::ReadWrite)},
                                  {ElementType::Index}}};
  return must(device.load(artifact, linkTo(entry)));
}

/// Adds 1 to each element, and counts the tiles that ran on other threads.
int32_t increment(cpu::CallContext *context, const void *arguments) {
  struct Closure {
    Block block;
    std::thread::id caller = std::this_thread::get_id();
    std::atomic<int64_t> elsewhere = 0;
  } closure{*static_cast<const Block *>(arguments)};
  context->parallelFor(
      context, closure.block.size,
      [](void *pointer, int64_t first, int64_t end) {
        auto &closure = *static_cast<Closure *>(pointer);
        closure.elsewhere += std::this_thread::get_id() != closure.caller;
        for (; first < end; ++first)
          ++closure.block.data[first];
      },
      &closure);
  *closure.block.result = closure.elsewhere;
  return 0;
}

TEST(Cpu, RunsEachTileOnceOnAnyNumberOfThreads) {
  for (unsigned threads : {0, 1, 2, 1000}) {
    Device device = must(Device::open("cpu", {.threads = threads}));
    Queue queue = must(device.createQueue());
    for (size_t size : {0, 1, 100'000}) {
      Ints values = iota(size);
      int64_t elsewhere = -1;
      must(queue.call(loadFunction(device, increment), {values}, {&elsewhere}));
      EXPECT_EQ(values, iota(size, 1));
      if (threads == 1 || size <= 1)
        EXPECT_EQ(elsewhere, 0);
    }
    EXPECT_EQ(queue.getStatistics(), (QueueStatistics{2, 0, 0}));
  }
}

TEST(Cpu, UsesTheEmbeddersThreads) {
  struct ThreadForEach : ThreadPool {
    void parallelFor(int64_t count, Body body, void *closure) override {
      for (int64_t n = 0; n < count; ++n)
        std::thread(body, closure, n, n + 1).join();
    }
  };
  Device device = must(
      Device::open("cpu", {.threadPool = std::make_shared<ThreadForEach>()}));
  Ints values(5);
  int64_t elsewhere = 0;
  must(must(device.createQueue())
           .call(loadFunction(device, increment), {values}, {&elsewhere}));
  EXPECT_EQ(elsewhere, 5);
}

TEST(Cpu, AHotCallAllocatesNothing) {
  for (unsigned threads : {1, 2}) {
    Device device = must(Device::open("cpu", {.threads = threads}));
    Queue queue = must(device.createQueue());
    Kernel kernel = loadFunction(device, increment);
    Ints values(5);
    int64_t size = 5, result;
    Layout layout = Layout::rowMajor(ElementType::I32, {size});
    Buffer buffer = must(device.upload(values));
    DLTensor tensor{values.data(), {kDLCPU, 0}, 1, {kDLInt, 32, 1}, &size};
    for (const Argument &array :
         {Argument(values), Argument(values.data(), layout), Argument(buffer),
          Argument::dlpack(&tensor)}) {
      must(queue.call(kernel, {array}, {&result}));
      int64_t before = allocations;
      must(queue.call(kernel, {array}, {&result}));
      EXPECT_EQ(allocations, before);
      EXPECT_GT(before, 0);
    }
  }
}

TEST(Cpu, ARefusalLosesNothingButOtherFailuresSpoilOutputs) {
  Device device = must(Device::open("cpu"));
  Queue queue = must(device.createQueue());
  Buffer x = must(device.upload(iota(3)));
  int64_t result;
  auto call = [&](cpu::FunctionEntry entry) {
    return queue.call(loadFunction(device, entry), {x}, {&result});
  };
  EXPECT_ERROR(call([](cpu::CallContext *context, const void *) {
                 const int64_t values[] = {3, -4};
                 context->refuse(context, "size {}, index {}", values, 2);
                 return 1;
               }),
               "size 3, index -4");
  EXPECT_EQ(readInts(x), iota(3));
  EXPECT_ERROR(call([](cpu::CallContext *context, const void *) {
                 return context->allocate(context, -1) ? 0 : 1;
               }),
               "overflowing size");
  EXPECT_ERROR(x.read<int32_t>(), "overflowing size");
  EXPECT_ERROR(call(increment), "the work that produces a buffer failed");
  must(x.write(iota(3)));
  must(call(increment));
}

TEST(Cpu, ACheckThatNamesAPlaceSpoilsOutputs) {
  Device device = must(Device::open("cpu"));
  Queue queue = must(device.createQueue());
  Buffer x = must(device.upload(iota(3)));
  int64_t result;
  // A source need not have a name.
  cpu::FunctionEntry entry = [](cpu::CallContext *context, const void *) {
    context->refuse(context, ":4:2: out of bounds", nullptr, 0);
    return 1;
  };
  EXPECT_ERROR(queue.call(loadFunction(device, entry), {x}, {&result}),
               "out of bounds");
  EXPECT_ERROR(x.read<int32_t>(), "the work that produces a buffer failed");
}

TEST(Cpu, BarriersHoldEveryWorkItemOfAGroup) {
  // Passes each element one work-item along, five times.
  auto rotate = [](const void *block, cpu::WorkItems *items) {
    const auto &arguments = *static_cast<const AddArguments *>(block);
    const int64_t *id = items->firstLocalId, *size = items->groupSize;
    int64_t count = size[0] * size[1] * size[2];
    int64_t local = id[0] + size[0] * (id[1] + size[1] * id[2]);
    auto *shared = static_cast<int32_t *>(items->localMemory);
    int32_t value = arguments.in[items->groupId[0] * count + local];
    for (int step = 0; step < 5; ++step) {
      shared[local] = value;
      items->barrier(items);
      value = shared[(local + 1) % count];
      items->barrier(items);
    }
    arguments.out[items->groupId[0] * count + local] = value;
  };
  Artifact artifact = makeAddArtifact();
  artifact.kernels[0].hasBarriers = true;
  artifact.kernels[0].localBytes = 4096;
  Device device = must(Device::open("cpu"));
  Kernel kernel = must(device.load(artifact, linkTo(+rotate)));
  for (Size3 size : {Size3{2, 3, 5}, Size3{1024}, Size3{1}}) {
    int32_t count = size.x * size.y * size.z;
    Ints out(11 * count);
    must(must(device.createQueue())
             .launch(kernel, Grid::groups({11}, size),
                     {iota(out.size()), out, 0}));
    for (int32_t n = 0; n < 11 * count; ++n)
      ASSERT_EQ(out[n], n / count * count + (n + 5) % count);
  }
}

TEST(Devices, AreOpenedByName) {
  EXPECT_EQ(must(Device::open("cpu:0")).getInfo().target, "host");
  EXPECT_ERROR(Device::open("tpu"), "the back ends are cpu, vulkan");
  EXPECT_ERROR(Device::open("cpu:1"), "there is no device cpu:1");
  for (const char *name : {"cpu:", "cpu:-1", "cpu:0x", "cpu:99999999999"})
    EXPECT_ERROR(Device::open(name), "not a device number");
}

} // namespace
} // namespace multiramp::test
