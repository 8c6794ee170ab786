// Buffers, copies, queues, events and threads.

#include "test/Conformance/Conformance.h"

#include <future>

namespace multiramp::test {
namespace {

const TestKernel kAdd{"arguments", "add"};

Result<void> add(Queue &queue, const Kernel &kernel, const Buffer &in,
                 const Buffer &out, int32_t addend) {
  return queue.launch(kernel, Grid::groups({out.getElementCount() / 4}, {4}),
                      {in, out, addend});
}

TEST_P(Conformance, TransfersFollowTheLayoutAndTouchNothingElse) {
  Buffer all = make(Ints(12, -1));
  Buffer gapped = must(all.view(1, {ElementType::I32, {2, 2}, {1, 3}}));
  Buffer columns =
      must(all.view(6, Layout::columnMajor(ElementType::I32, {2, 3})));
  must(gapped.write(iota(4)));
  must(columns.write(iota(6)));
  EXPECT_EQ(readInts(all), (Ints{-1, 0, 2, -1, 1, 3, 0, 3, 1, 4, 2, 5}));
  EXPECT_EQ(readInts(gapped), iota(4));
  EXPECT_EQ(readInts(columns), iota(6));
  EXPECT_EQ(readInts(make({})), Ints());

  EXPECT_ERROR(all.write(iota(11)), "has 48 bytes, but the host array has 44");
  EXPECT_ERROR(all.read<float>(), "holds i32");
  Layout four = Layout::rowMajor(ElementType::I32, {4});
  for (int64_t offset : {int64_t{-1}, int64_t{9}, INT64_MAX, INT64_MIN})
    EXPECT_ERROR(all.view(offset, four), "does not fit");
  EXPECT_ERROR(device.allocate(ElementType::F64, {INT64_MAX / 4}), "overflow");
  EXPECT_ERROR(device.allocate(ElementType::I8, {3, -1}), "negative");
}

TEST_P(Conformance, CopiesRunInQueueOrder) {
  Kernel kernel = load(kAdd);
  Buffer a = make(iota(8)), b = make(Ints(8)), c = make(Ints(8));
  must(add(queue, kernel, a, a, 10));
  must(queue.copy(a, b));
  must(add(queue, kernel, a, a, 10));
  must(add(queue, kernel, b, c, 100));
  must(queue.copy(slice(a, 1, 3), slice(b, 5, 3)));
  EXPECT_EQ(readInts(b), (Ints{10, 11, 12, 13, 14, 21, 22, 23}));
  EXPECT_EQ(readInts(c), iota(8, 110));
}

TEST_P(Conformance, CopiesTakeBytesAtAnyOffset) {
  using ByteVector = std::vector<int8_t>;
  Buffer bytes = must(device.upload(ByteVector{0, 1, 2, 3, 4, 5, 6, 7, 8}));
  must(queue.copy(slice(bytes, 1, 3), slice(bytes, 5, 3)));
  must(queue.copy(slice(bytes, 0, 0), slice(bytes, 9, 0)));
  EXPECT_EQ(must(bytes.read<int8_t>()),
            (ByteVector{0, 1, 2, 3, 4, 1, 2, 3, 8}));
}

TEST_P(Conformance, BadCopiesAreRefused) {
  Buffer a = make(iota(6));
  EXPECT_ERROR(queue.copy(make(Ints(5)), a), "cannot copy 5 elements");
  EXPECT_ERROR(queue.copy(make(Ints(7)), a), "cannot copy 7 elements");
  EXPECT_ERROR(queue.copy(must(device.allocate(ElementType::F32, {6})), a),
               "of f32");
  EXPECT_ERROR(queue.copy(slice(a, 0, 3), slice(a, 2, 3)), "overlap");
  EXPECT_ERROR(queue.copy(must(device.allocate(
                              Layout::columnMajor(ElementType::I32, {2, 3}))),
                          a),
               "strides");
  EXPECT_ERROR(
      queue.copy(make(Ints(3)), must(a.view(0, {ElementType::I32, {3}, {2}}))),
      "not dense");
  EXPECT_EQ(readInts(a), iota(6));
}

TEST_P(Conformance, DeferredEqualsEager) {
  Kernel kernel = load(kAdd);
  for (bool eager : {false, true}) {
    Queue own = must(device.createQueue({.eager = eager}));
    Buffer a = make(iota(64)), b = make(Ints(64)), seen = make(Ints(64));
    for (int step = 0; step < 150; ++step) {
      must(add(own, kernel, a, b, step));
      must(add(own, kernel, b, a, 1));
    }
    must(add(own, kernel, a, seen, 0));
    must(a.write(Ints(64, -1)));
    EXPECT_EQ(readInts(seen), iota(64, 150 * 151 / 2));
    EXPECT_EQ(own.getPendingDispatches(), 0);
  }
}

TEST_P(Conformance, FreeingEarlyIsAHint) {
  Buffer result = make(iota(64));
  {
    Kernel kernel = load(kAdd);
    for (int step = 0; step < 20; ++step) {
      Buffer next = make(Ints(64, -1));
      must(add(queue, kernel, result, next, 1));
      result.release();
      EXPECT_ERROR(result.read<int32_t>(), "released");
      result = next;
    }
  }
  EXPECT_EQ(readInts(result), iota(64, 20));
}

TEST_P(Conformance, ABufferOutlivesItsQueueAndItsDeviceHandle) {
  Buffer data;
  {
    Device brief = must(GetParam().open());
    Queue own = must(brief.createQueue());
    data = must(brief.upload(iota(8)));
    must(add(own, must(GetParam().load(kAdd, brief)), data, data, 1));
  }
  EXPECT_EQ(readInts(data), iota(8, 1));
}

TEST_P(Conformance, NothingRunsOnTheWrongDevice) {
  Device other = must(GetParam().open());
  Buffer here = make(iota(4)), there = must(other.upload(iota(4)));
  EXPECT_TRUE(must(here.getDevice()) == device);
  EXPECT_TRUE(must(there.getDevice()) == other);
  Kernel kernel = load(kAdd);
  Queue otherQueue = must(other.createQueue());
  EXPECT_ERROR(add(queue, kernel, here, there, 1), "belongs to another");
  EXPECT_ERROR(add(otherQueue, kernel, there, there, 1), "belongs to another");
  EXPECT_ERROR(queue.copy(here, there), "belongs to another");

  must(add(queue, kernel, here, here, 1));
  Event event = must(queue.record());
  must(otherQueue.waitFor(event));
  EXPECT_ERROR(must(otherQueue.record()).getTimeSince(event), "different");
}

TEST_P(Conformance, EventsOrderQueues) {
  Kernel kernel = load(kAdd);
  Queue second = must(device.createQueue());
  Buffer a = make(iota(4096)), b = make(Ints(4096));
  for (int round = 0; round < 5; ++round) {
    must(add(queue, kernel, a, b, 1));
    must(second.waitFor(must(queue.record())));
    must(add(second, kernel, b, a, 2));
    must(queue.waitFor(must(second.record())));
  }
  must(queue.sync());
  EXPECT_EQ(readInts(a), iota(4096, 15));
  EXPECT_ERROR(queue.waitFor(Event()), "the event is empty");
}

TEST_P(Conformance, EventsTimeWork) {
  Kernel kernel = load({"arguments", "long_loop"});
  Buffer state = make(iota(16));
  auto before = std::chrono::steady_clock::now();
  Event start = must(queue.record());
  must(queue.launch(kernel, Grid::groups({4}, {4}), {state, 50'000}));
  Event end = must(queue.record());
  std::chrono::nanoseconds elapsed = must(end.getTimeSince(start));
  EXPECT_GT(elapsed.count(), 0);
  // A factor of two leaves room for two clocks, and none for a wrong unit.
  EXPECT_LE(elapsed, 2 * (std::chrono::steady_clock::now() - before));
  EXPECT_EQ(must(start.getTimeSince(end)), -elapsed);
}

TEST_P(Conformance, EachThreadMayHaveItsOwnQueueAndDevice) {
  Kernel shared = load(kAdd);
  auto work = [&](int thread) {
    bool hasOwnDevice = thread % 2;
    Device own = hasOwnDevice ? must(GetParam().open()) : device;
    Kernel kernel = hasOwnDevice ? must(GetParam().load(kAdd, own)) : shared;
    Queue ownQueue = must(own.createQueue({.maxBatchCommands = 7}));
    Buffer data = must(own.upload(iota(32)));
    for (int step = 0; step < 50; ++step) {
      Buffer next = must(own.allocate(ElementType::I32, {32}));
      must(add(ownQueue, kernel, data, next, thread));
      data = next;
    }
    return readInts(data);
  };
  std::future<Ints> results[4];
  for (int thread = 0; thread < 4; ++thread)
    results[thread] = std::async(std::launch::async, work, thread);
  for (int thread = 0; thread < 4; ++thread)
    EXPECT_EQ(results[thread].get(), iota(32, 50 * thread));
}

TEST_P(Conformance, AnUnknownOptionIsRefusedByName) {
  BackendOptions options = {{"no-such-option", "1"}};
  Buffer data = make(iota(4));
  EXPECT_ERROR(device.createQueue({.backend = options}), "no-such-option");
  EXPECT_ERROR(
      queue.launch(load(kAdd), Grid::ndrange({4}), {data, data, 1}, options),
      "no-such-option");
  EXPECT_EQ(readInts(data), iota(4));
}

} // namespace
} // namespace multiramp::test
