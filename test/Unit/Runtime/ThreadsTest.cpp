// The CPU's own threads. The pools here pretend to have eight cores, so that
// every machine tests the same paths.

#include "lib/Runtime/CPU/Threads.h"
#include "test/Unit/Children.h"
#include "test/Unit/Results.h"

#include <atomic>
#include <thread>

#include <pthread.h>

namespace multiramp::test {
namespace {

constexpr unsigned kCores = 8;

template <typename Body>
void forEach(ThreadPool &pool, int64_t count, Body body) {
  pool.parallelFor(
      count,
      [](void *closure, int64_t first, int64_t end) {
        for (; first < end; ++first)
          (*static_cast<Body *>(closure))(first);
      },
      &body);
}

void expectEachRunsOnce(ThreadPool &pool, int64_t count) {
  Ints runs(count);
  forEach(pool, count, [&](int64_t n) { ++runs[n]; });
  EXPECT_EQ(runs, Ints(count, 1));
}

/// Hangs unless `threads` take part.
void meet(ThreadPool &pool, unsigned threads) {
  std::atomic<unsigned> arrived = 0;
  forEach(pool, threads, [&](int64_t) {
    for (++arrived; arrived < threads;)
      std::this_thread::yield();
  });
}

/// Makes the default stack of a new thread too large to map.
void refuseNewThreads() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size_t{1} << 60);
  ASSERT_EQ(pthread_setattr_default_np(&attributes), 0);
  ASSERT_THROW(std::thread([] {}).join(), std::system_error);
}

TEST(Threads, RunEachIndexOnce) {
  for (unsigned threads : {1, 2, 3, 8})
    for (int64_t count : {1, 2, 3, 7, 8, 9, 100, 4097})
      for (int repeat = 0; repeat < 5; ++repeat)
        expectEachRunsOnce(*cpu::createThreadPool(threads, kCores), count);
}

TEST(Threads, ShareARangeAmongMoreSeatsThanShares) {
  // In a child, whose workers end with it.
  EXPECT_TRUE(succeedsInChild([] {
    std::shared_ptr<ThreadPool> pool = cpu::createThreadPool(0, 70);
    for (int64_t count : {65, 70, 1000})
      expectEachRunsOnce(*pool, count);
  }));
}

TEST(Threads, KeepToTheirBound) {
  std::atomic<int> running = 0;
  forEach(*cpu::createThreadPool(3, kCores), 100, [&](int64_t) {
    EXPECT_LE(++running, 3);
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    --running;
  });
}

TEST(Threads, ServeSeveralCallersAndNestedLaunches) {
  std::shared_ptr<ThreadPool> pool = cpu::createThreadPool(0, kCores);
  std::vector<std::jthread> callers(3);
  for (std::jthread &caller : callers)
    caller = std::jthread([&] {
      for (int repeat = 0; repeat < 20; ++repeat)
        forEach(*pool, 5, [&](int64_t n) { expectEachRunsOnce(*pool, 9 + n); });
    });
}

TEST(Threads, AllTakePartAlsoAfterSleepingAndInAChild) {
  std::shared_ptr<ThreadPool> pool = cpu::createThreadPool(0, kCores);
  expectEachRunsOnce(*pool, 1000);
  EXPECT_TRUE(succeedsInChild([&] {
    meet(*pool, kCores);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    meet(*pool, kCores);
  }));
}

TEST(Threads, ALaunchDoesWithoutThoseThatCannotStart) {
  for (unsigned started : {1, 3})
    EXPECT_TRUE(succeedsInChild([&] {
      meet(*cpu::createThreadPool(started, kCores), started);
      refuseNewThreads();
      std::shared_ptr<ThreadPool> pool = cpu::createThreadPool(0, kCores);
      expectEachRunsOnce(*pool, 1000);
      meet(*pool, started);
    }));
}

} // namespace
} // namespace multiramp::test
