// When work is submitted, and where barriers go, seen in the recorded commands.

#include "test/Unit/Runtime/Support/LazyFixture.h"

#include <random>
#include <thread>

namespace multiramp::test {
namespace {

using Batching = LazyFixture;

TEST_F(Batching, DispatchesWaitForASync) {
  Buffer a = make(iota(4)), b = zeros();
  add(a, b, 1);
  add(b, b, 1);
  EXPECT_EQ(queue.getPendingDispatches(), 2);
  EXPECT_EQ(log(), "D|D");
  must(queue.sync());
  EXPECT_EQ(queue.getPendingDispatches(), 0);
  EXPECT_EQ(log(), "SW");
  EXPECT_EQ(queue.getStatistics(), (QueueStatistics{2, 1, 1}));
  must(queue.sync());
  EXPECT_EQ(log(), "");
}

TEST_F(Batching, EagerModeSubmitsAndWaitsEachTime) {
  queue = must(device.createQueue({.eager = true}));
  Buffer a = zeros();
  add(a, a, 1);
  add(a, a, 1);
  EXPECT_EQ(log(), "DSWDSW");
  EXPECT_EQ(queue.getStatistics(), (QueueStatistics{2, 2, 0}));
}

TEST_F(Batching, AReadFlushesTheWriter) {
  Buffer a = make(iota(4)), b = zeros();
  add(a, b, 10);
  EXPECT_EQ(readInts(b), iota(4, 10));
  EXPECT_EQ(log(), "DSW");
}

TEST_F(Batching, AHostWriteFirstFlushesAQueuedReader) {
  for (bool isStaged : {false, true}) {
    controls.isStaged = isStaged;
    Buffer a = make(iota(400 + 400 * isStaged));
    Buffer b = zeros(a.getElementCount());
    add(a, b, 10);
    must(a.write(Ints(a.getElementCount(), -1)));
    EXPECT_EQ(queue.getPendingDispatches(), 0);
    EXPECT_EQ(readInts(b), iota(a.getElementCount(), 10));
  }
}

TEST_F(Batching, AnUntouchedBufferOrAnInputDoesNotFlush) {
  for (bool isStaged : {false, true}) {
    controls.isStaged = isStaged;
    size_t count = 400 + 400 * isStaged;
    Buffer a = make(iota(count)), b = zeros(count), other = zeros(count);
    add(a, b, 1);
    must(other.write(iota(count, 5)));
    EXPECT_EQ(readInts(other), iota(count, 5));
    EXPECT_EQ(readInts(a), iota(count));
    EXPECT_EQ(queue.getPendingDispatches(), 1);
    must(queue.sync());
  }
}

TEST_F(Batching, BarriersGoOnlyBetweenConflicts) {
  Buffer a = zeros(), b = zeros(), c = zeros(), d = zeros();
  auto record = [&](const Buffer &in, const Buffer &out) {
    must(queue.sync());
    log();
    add(a, b, 1);
    add(in, out, 1);
    return log();
  };
  EXPECT_EQ(record(c, d), "DD");
  EXPECT_EQ(record(a, c), "DD") << "two reads";
  EXPECT_EQ(record(b, c), "D|D") << "a read after a write";
  EXPECT_EQ(record(c, a), "D|D") << "a write after a read";
  EXPECT_EQ(record(c, b), "D|D") << "two writes";
}

TEST_F(Batching, OneBarrierCoversAllThatCameBefore) {
  Buffer a = zeros(), b = zeros();
  add(a, a, 1);
  add(b, b, 1);
  add(a, a, 1);
  add(b, b, 1);
  EXPECT_EQ(log(), "DD|DD");
}

TEST_F(Batching, DisjointViewsNeedNoBarrier) {
  Buffer all = zeros(12);
  for (int64_t first : {0, 8, 4})
    add(slice(all, first, 4), slice(all, first, 4), 1);
  add(slice(all, 3, 2), slice(all, 3, 2), 1);
  EXPECT_EQ(log(), "DDD|D");
}

TEST_F(Batching, AFullBatchIsSubmittedWithoutWaiting) {
  Buffer a = zeros(10);
  queue = must(device.createQueue({.maxBatchCommands = 2}));
  for (int n = 0; n < 5; ++n)
    add(a, a, 1);
  EXPECT_EQ(log(), "D|DSD|DSD");
  queue = must(device.createQueue({.maxBatchItems = 25}));
  log();
  for (int n = 0; n < 4; ++n)
    add(a, a, 1);
  EXPECT_EQ(log(), "D|D|DSD");
  EXPECT_EQ(readInts(a), Ints(10, 9));
}

TEST_F(Batching, ReleasedBuffersAndKernelsAreParked) {
  Buffer in = make(iota(4)), between = zeros(), out = zeros();
  add(in, between, 1);
  add(between, out, 1);
  in.release();
  between.release();
  kernel = {};
  // These would take the released memory if it were free.
  Buffer x = make(Ints(4, -7)), y = make(Ints(4, -7));
  EXPECT_EQ(controls.liveModules, 1);
  EXPECT_EQ(readInts(out), iota(4, 2));
  EXPECT_EQ(readInts(x), Ints(4, -7));
  EXPECT_EQ(controls.liveModules, 0);
  EXPECT_EQ(device.getMemoryStatistics().pooledBytes, 2 * 256);
}

TEST_F(Batching, AnUploadsSourceIsFreeOnReturn) {
  controls.isStaged = true;
  Ints source = iota(4);
  Buffer a = make(source), b = zeros();
  must(queue.launch(kernel, Grid::groups({4}, {1}), {source, b, 1}));
  source.assign(4, -1);
  EXPECT_EQ(readInts(a), iota(4));
  EXPECT_EQ(readInts(b), iota(4, 1));
}

TEST_F(Batching, DestroyingAQueueRunsItsWork) {
  Buffer a = zeros();
  {
    Queue brief = must(device.createQueue());
    must(launchAdd(brief, kernel, a, a, 3));
  }
  EXPECT_EQ(log(), "DSW");
  EXPECT_EQ(readInts(a), Ints(4, 3));
}

TEST(BatchingShutdown, FreesEverythingWithWorkPending) {
  LazyDriver driver;
  driver.controls->isStaged = true;
  {
    Device device = must(Device::open(driver, 0));
    Queue queue = must(device.createQueue());
    Buffer a = must(device.upload(iota(4)));
    must(launchAdd(queue,
                   must(device.load(makeAddArtifact(), linkTo(addKernel))), a,
                   a, 1));
    must(device.upload(iota(4)));
  }
  EXPECT_EQ(driver.controls->liveBytes, 0);
  EXPECT_EQ(driver.controls->liveModules, 0);
}

TEST_F(Batching, FreedMemoryIsPooledAndThePoolIsBounded) {
  device = must(Device::open(driver, 0, {.maxPooledBytes = 10'000}));
  for (int n = 0; n < 50; ++n)
    zeros(1000);
  EXPECT_EQ(device.getMemoryStatistics().allocations, 1);
  for (size_t count = 100; count < 5000; count += 100) {
    zeros(count);
    EXPECT_LE(controls.liveBytes, 10'000);
  }
  EXPECT_EQ(device.getMemoryStatistics().usedBytes, 0);
  EXPECT_EQ(device.getMemoryStatistics().pooledBytes, controls.liveBytes);
}

TEST_F(Batching, ParkedMemoryStaysBoundedWithoutASync) {
  queue = must(device.createQueue({.maxBatchCommands = 4}));
  Buffer out = zeros();
  for (int n = 0; n < 1000; ++n)
    add(zeros(), out, n);
  EXPECT_LE(controls.liveBytes, 50 * 256);
  EXPECT_EQ(readInts(out), Ints(4, 999));
}

TEST_F(Batching, LackOfMemoryFirstFreesWhatIsParked) {
  controls.memoryLimit = 11'000;
  Buffer out = zeros(1000);
  for (int n = 0; n < 5; ++n)
    add(zeros(1000 + 100 * n), out, n);
  EXPECT_EQ(readInts(out), Ints(1000, 4));
  EXPECT_ERROR(device.allocate(ElementType::I8, {9000}),
               "cannot allocate 9000 bytes: out of memory");
}

TEST_F(Batching, OptionsPassThrough) {
  Buffer a = zeros();
  must(Device::open(driver, 0, {.backend = {{"note", "open"}}}));
  must(device.createQueue({.backend = {{"note", "queue"}}}));
  LoadOptions options = linkTo(addKernel);
  options.backend = {{"note", "load"}};
  must(device.load(makeAddArtifact(), options));
  must(queue.launch(kernel, Grid::groups({4}, {1}), {a, a, 1},
                    {{"note", "launch"}}));
  EXPECT_EQ(log(), "(open)(queue)(load)(launch)D");
}

/// Random launches, copies and transfers, on views and on three queues, beside
/// the same steps on host vectors.
void compareWithModel(unsigned seed) {
  constexpr int length = 12;
  std::mt19937 random(seed);
  auto below = [&](int bound) { return static_cast<int>(random() % bound); };
  LazyDriver driver;
  driver.controls->isStaged = seed % 2;
  Device device = must(Device::open(driver, 0));
  Kernel kernel = must(device.load(makeAddArtifact(), linkTo(addKernel)));
  Queue queues[] = {must(device.createQueue()),
                    must(device.createQueue({.maxBatchCommands = 3})),
                    must(device.createQueue({.eager = seed % 3 == 0}))};
  std::vector<Ints> model(4, iota(length));
  std::vector<Buffer> buffers(model.size());
  for (Buffer &buffer : buffers)
    buffer = must(device.upload(iota(length)));

  for (int step = 0; step < 150; ++step) {
    int a = below(4), b = (a + 1 + below(3)) % 4, count = 1 + below(length);
    int i = below(length - count + 1), j = below(length - count + 1);
    Buffer from = slice(buffers[a], i, count), to = slice(buffers[b], j, count);
    Ints values(&model[a][i], &model[a][i] + count);
    Queue &queue = queues[below(4) % 3];
    if (int action = below(12); action == 0) {
      ASSERT_EQ(readInts(from), values) << "seed " << seed << " step " << step;
      must(to.write(values));
    } else if (action == 1) {
      buffers[b] = must(device.upload(model[b]));
      continue;
    } else if (action < 4) {
      must(queue.copy(from, to));
    } else {
      must(launchAdd(queue, kernel, from, to, step));
      for (int32_t &value : values)
        value += step;
    }
    std::ranges::copy(values, &model[b][j]);
  }
  for (size_t n = 0; n < model.size(); ++n)
    ASSERT_EQ(readInts(buffers[n]), model[n]) << "seed " << seed;
}

TEST(BatchingRandom, DeferredEqualsEager) {
  for (unsigned seed = 0; seed < 60; ++seed)
    compareWithModel(seed);
}

TEST_F(Batching, ThreadsShareBuffersAndAKernel) {
  controls.isStaged = true;
  Buffer shared = zeros();
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int t = 0; t < 4; ++t)
    threads.emplace_back([&] {
      for (int round = 0; round < 20; ++round) {
        Queue own = must(device.createQueue({.maxBatchCommands = 3}));
        Buffer copy = zeros();
        for (int n = 0; n < 5; ++n)
          must(launchAdd(own, kernel, shared, shared, 1));
        must(own.copy(shared, copy));
        Ints seen = readInts(copy);
        EXPECT_EQ(seen, Ints(4, seen[0]));
      }
    });
  threads.clear();
  EXPECT_EQ(readInts(shared), Ints(4, 4 * 20 * 5));
}

} // namespace
} // namespace multiramp::test
