// Checks that fail in device code.

#include "test/Conformance/Conformance.h"

namespace multiramp::test {
namespace {

using Keys = std::vector<int64_t>;

/// Far enough out that an access would crash.
constexpr int32_t kWild = INT32_MAX;

#define SKIP_UNLESS_GPU()                                                      \
  if (info.backend == "cpu")                                                   \
  GTEST_SKIP() << "a CPU reports a check in the call itself"

/// The failure of a call, whether it comes at once or with the wait.
Result<void> finish(Queue &queue, const Result<void> &call) {
  return call ? queue.sync() : call;
}

Result<void> gather(Queue &queue, const Kernel &kernel, const Buffer &keys,
                    const Buffer &table, const Buffer &out) {
  return queue.launch(kernel, Grid::groups({keys.getElementCount() / 2}, {2}),
                      {keys, table, out});
}

TEST_P(Conformance, DeviceCheckComesWithTheNextReadAndSparesOtherLaunches) {
  SKIP_UNLESS_GPU();
  Kernel kernel = load({"checks", "gather"});
  Buffer table = make(iota(4, 10));
  Buffer good = must(device.upload(Keys{3, 2, 1, 0}));
  Buffer bad = must(device.upload(Keys{0, 1, -(int64_t{5} << 40), 3}));
  Buffer before = make(Ints(4)), failed = make(Ints(4)), after = make(Ints(4));
  Buffer derived = make(Ints(4));
  must(gather(queue, kernel, good, table, before));
  must(gather(queue, kernel, bad, table, failed));
  must(gather(queue, kernel, good, table, after));
  EXPECT_EQ(queue.getStatistics(), (QueueStatistics{3, 0, 0}));
  must(gather(queue, kernel, good, failed, derived));

  constexpr const char *message = "key -5497558138880 at 2 is not below 4";
  Result<Ints> read = failed.read<int32_t>();
  ASSERT_TRUE(failsWith(read, message));
  EXPECT_EQ(read.error().location, (SourceLocation{"gather.dsl", 3, 7}));
  EXPECT_ERROR(derived.read<int32_t>(), message);
  EXPECT_EQ(readInts(before), (Ints{13, 12, 11, 10}));
  EXPECT_EQ(readInts(after), (Ints{13, 12, 11, 10}));
  EXPECT_ERROR(queue.sync(), message);
  must(queue.sync());

  must(failed.write(Ints(4)));
  must(gather(queue, kernel, good, table, failed));
  EXPECT_EQ(readInts(failed), (Ints{13, 12, 11, 10}));
}

TEST_P(Conformance, DeviceChecksOfManyLaunchesStayApart) {
  SKIP_UNLESS_GPU();
  Kernel kernel = load({"checks", "gather"});
  Buffer table = make(iota(2));
  Buffer good = must(device.upload(Keys{1, 0}));
  Buffer bad = must(device.upload(Keys{1, 2}));
  // More than two pages of records, so that one is reused.
  for (int round = 0; round < 8; ++round) {
    std::vector<Buffer> outs;
    for (int n = 0; n < 100; ++n) {
      outs.push_back(make({7, 7}));
      must(gather(queue, kernel, n % 7 == 0 ? bad : good, table, outs.back()));
    }
    for (int n = 0; n < 100; ++n)
      ASSERT_EQ(static_cast<bool>(outs[n].read<int32_t>()), n % 7 != 0) << n;
    EXPECT_ERROR(queue.sync(), "key 2 at 1");
  }
}

TEST_P(Conformance, DeviceCheckEndsAWhileLoop) {
  SKIP_UNLESS_GPU();
  Kernel kernel = load({"checks", "walk"});
  Grid grid = Grid::groups({1}, {4});
  Ints out(4);
  must(queue.launch(kernel, grid, {Ints{0, 2, 3, 0}, out}));
  EXPECT_EQ(out, (Ints{0, 3, 2, 1}));
  EXPECT_ERROR(queue.launch(kernel, grid, {Ints{0, 2, kWild, 0}, out}),
               "link 2147483647");
  EXPECT_EQ(out, (Ints{0, 3, 2, 1}));
  // The call has reported it.
  must(queue.sync());
}

TEST_P(Conformance, DeviceCheckEndsTheWaitOfOtherWorkItems) {
  SKIP_UNLESS_GPU();
  Kernel kernel = load({"checks", "wait"});
  // lavapipe runs the absent lanes of a partial sub-group too, and they would
  // never see the flag.
  Grid grid = Grid::groups({1}, {16});
  int32_t signal = 5, flag = 0;
  must(queue.launch(kernel, grid, {&signal, &flag}));
  EXPECT_EQ(flag, 5);
  signal = flag = 0;
  EXPECT_ERROR(queue.launch(kernel, grid, {&signal, &flag}), "no signal");
}

TEST_P(Conformance, DeviceCheckLeavesNoWorkItemWaitingAtABarrier) {
  SKIP_UNLESS_GPU();
  Kernel kernel = load({"checks", "rotate"});
  Grid grid = Grid::groups({1}, {16});
  Ints keys(16), counts = {3}, data = iota(16), rotated = iota(16, 3);
  for (int32_t &value : rotated)
    value %= 16;
  must(queue.launch(kernel, grid, {keys, counts, data}));
  EXPECT_EQ(data, rotated);

  data[9] = -1;
  EXPECT_ERROR(queue.launch(kernel, grid, {keys, counts, data}),
               "negative in round 0");
  data[9] = 1;
  keys[5] = kWild;
  EXPECT_ERROR(queue.launch(kernel, grid, {keys, counts, data}),
               "count 2147483647");
}

TEST_P(Conformance, DeviceCheckEndsALoopAroundAShuffle) {
  if (!info.canShuffle(ElementType::I32))
    GTEST_SKIP() << "the device has no shuffles";
  Kernel kernel = load({"checks", "halve"});
  Grid grid = Grid::groups({1}, {3});
  Ints data = {8, 24, 16};
  must(queue.launch(kernel, grid, {data}));
  EXPECT_EQ(data, (Ints{1, 3, 2}));
  data = {8, 24, 2};
  EXPECT_ERROR(queue.launch(kernel, grid, {data}), "item 2 is not positive");
  data = {0, 24, 16};
  EXPECT_ERROR(queue.launch(kernel, grid, {data}), "item 0 is not positive");
}

TEST_P(Conformance, DeviceCheckStopsLaterKernelsAndSpoilsEveryOutput) {
  SKIP_UNLESS_GPU();
  Kernel kernel = load({"checks", "lookup"});
  constexpr size_t count = 1000;
  Ints wild(count, 1);
  wild[777] = kWild;
  Buffer table = make({5, 6}), good = make(Ints(count, 1)), bad = make(wild);
  for (int64_t commands : {1, 2, 256}) {
    Queue batched = must(device.createQueue({.maxBatchCommands = commands}));
    auto call = [&](const Buffer &keys) {
      std::array outputs = {make(Ints(count)), make(Ints(count)),
                            must(device.allocate(ElementType::I32, {}))};
      // A small batch may have settled by the time of the next dispatch.
      Result<void> outcome = batched.call(
          kernel, {keys, table, outputs[0], outputs[1]}, {outputs[2]});
      EXPECT_TRUE(outcome || (commands < 256 && &keys == &bad));
      return outputs;
    };
    // The two calls share their temporary.
    std::array failed = call(bad), next = call(good);
    for (const Buffer &output : failed)
      EXPECT_ERROR(output.read<int32_t>(), "key 2147483647");
    EXPECT_EQ(readInts(next[1]), Ints(count, 6));
    EXPECT_EQ(readInts(next[2]), Ints{6 * count});
  }
}

TEST_P(Conformance, DeviceCheckReadsNothingBackAndHostCheckRefusesAtOnce) {
  SKIP_UNLESS_GPU();
  Kernel kernel = load({"checks", "divide"});
  Buffer data = make({10, 20});
  Buffer two = make(Ints{2}, {}), zero = make(Ints{0}, {});
  EXPECT_ERROR(queue.call(kernel, {two, data, 1}), "length 1");
  must(queue.call(kernel, {two, data, 2}));
  EXPECT_EQ(queue.getStatistics().submits, 0);
  EXPECT_EQ(readInts(data), (Ints{5, 10}));
  must(queue.call(kernel, {zero, data, 2}));
  Event done = must(queue.record());
  EXPECT_ERROR(done.wait(), "zero");
  EXPECT_ERROR(data.read<int32_t>(), "zero");
}

TEST_P(Conformance, DeviceCheckEndsALoopOfLaunches) {
  SKIP_UNLESS_GPU();
  Kernel kernel = load({"checks", "count_down"});
  for (bool eager : {false, true}) {
    Queue own =
        must(device.createQueue({.eager = eager, .maxBatchCommands = 4}));
    Buffer data = make(iota(300, 3));
    EXPECT_ERROR(finish(own, own.call(kernel, {data, INT64_MAX})),
                 "empty in round 3");
    EXPECT_ERROR(data.read<int32_t>(), "empty in round 3");
    must(own.sync());
  }
}

} // namespace
} // namespace multiramp::test
