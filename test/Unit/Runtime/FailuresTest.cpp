// What a batch that fails spoils, and what it leaves.

#include "test/Unit/Runtime/Support/LazyFixture.h"

namespace multiramp::test {
namespace {

using Failures = LazyFixture;

TEST_F(Failures, AFailedSubmitSpoilsOnlyWhatItWrites) {
  Buffer in = make(iota(4)), before = zeros(), out = zeros();
  add(in, before, 1);
  must(queue.flush());
  add(in, out, 1);
  controls.failsNextSubmit = true;
  EXPECT_ERROR(queue.sync(), "the submit was refused");
  EXPECT_ERROR(out.read<int32_t>(), "the submit was refused");
  EXPECT_ERROR(out.read<int32_t>(), "the work that produces a buffer failed");
  EXPECT_EQ(readInts(in), iota(4));
  EXPECT_EQ(readInts(before), iota(4, 1));
  must(queue.sync());
}

TEST_F(Failures, NoKernelRunsOnAnUploadThatWasNeverSubmitted) {
  controls.isStaged = true;
  Buffer in = make(iota(4)), out = must(device.allocate(ElementType::I32, {4}));
  controls.failsNextSubmit = true;
  EXPECT_ERROR(launchAdd(queue, kernel, in, out, 1), "the submit was refused");
  EXPECT_EQ(log(), "C");
  must(in.write(iota(4)));
  add(in, out, 1);
  EXPECT_EQ(readInts(out), iota(4, 1));
}

TEST_F(Failures, SpreadToWorkThatWasAlreadyQueued) {
  for (bool isStaged : {false, true}) {
    controls.isStaged = isStaged;
    size_t count = 400 + 400 * isStaged;
    Buffer a = zeros(count), b = zeros(count), c = zeros(count),
           apart = zeros(count);
    readInts(apart);
    Queue other = must(device.createQueue());
    controls.failsNextRun = true;
    add(a, a, 1);
    must(queue.flush());
    add(a, b, 1);
    add(apart, apart, 5);
    must(launchAdd(other, kernel, b, c, 1));
    EXPECT_ERROR(c.read<int32_t>(), "the batch crashed");
    EXPECT_ERROR(b.read<int32_t>(), "the batch crashed");
    EXPECT_EQ(readInts(apart), Ints(count, 5));
    EXPECT_ERROR(other.sync(), "the batch crashed");
    EXPECT_ERROR(queue.sync(), "the batch crashed");
  }
}

TEST_F(Failures, OnlyOverwritingAllOfABufferHealsIt) {
  for (bool isStaged : {false, true}) {
    controls.isStaged = isStaged;
    size_t count = 400 + 400 * isStaged;
    Buffer a = zeros(count), b = zeros(count), good = make(iota(count));
    readInts(good);
    add(good, a, 1);
    add(good, b, 1);
    controls.failsNextRun = true;
    EXPECT_FALSE(queue.sync());
    EXPECT_ERROR(launchAdd(queue, kernel, a, good, 1), "the batch crashed");
    must(slice(a, 0, 2).write(Ints{1, 2}));
    EXPECT_FALSE(a.read<int32_t>());

    must(a.write(iota(count, 7)));
    must(queue.copy(good, b));
    add(b, b, 1);
    EXPECT_EQ(readInts(a), iota(count, 7));
    EXPECT_EQ(readInts(b), iota(count, 1));
  }
}

TEST_F(Failures, LeaveHostArraysAsTheyWere) {
  Ints in = iota(4), out(4, -1);
  controls.failsNextRun = true;
  EXPECT_ERROR(queue.launch(kernel, Grid::groups({4}, {1}), {in, out, 1}),
               "the batch crashed");
  EXPECT_EQ(out, Ints(4, -1));
}

TEST_F(Failures, ReachEventsAfterThemButNotBefore) {
  Buffer a = zeros();
  Event before = must(queue.record());
  add(a, a, 1);
  controls.failsNextRun = true;
  Event after = must(queue.record());
  must(before.wait());
  EXPECT_ERROR(after.wait(), "the batch crashed");
  EXPECT_ERROR(after.getTimeSince(before), "the batch crashed");
}

} // namespace
} // namespace multiramp::test
