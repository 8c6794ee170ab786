// The arenas from which CPU code takes its temporaries.

#include "lib/Runtime/CPU/ScratchMemory.h"

#include <gtest/gtest.h>

#include <cstring>
#include <map>
#include <random>
#include <thread>

namespace multiramp::cpu {
namespace {

/// Allocates and releases at random, and returns the addresses that it got.
std::vector<void *> churn(Arena &arena, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<void *> addresses;
  std::map<std::byte *, int64_t> live;
  for (int step = 0; step < 2000; ++step) {
    if (live.size() > random() % 24) {
      auto block = std::next(live.begin(), random() % live.size());
      arena.release(block->first);
      live.erase(block);
      continue;
    }
    int64_t most = 1 << random() % 16;
    int64_t bytes = 1 + random() % most;
    auto *block = static_cast<std::byte *>(arena.allocate(bytes));
    EXPECT_EQ(reinterpret_cast<uintptr_t>(block) % 64, 0U);
    std::memset(block, 0xff, bytes);
    auto [at, isNew] = live.emplace(block, bytes);
    EXPECT_TRUE(isNew);
    EXPECT_TRUE(at == live.begin() ||
                std::prev(at)->first + std::prev(at)->second <= block);
    EXPECT_TRUE(std::next(at) == live.end() ||
                block + bytes <= std::next(at)->first);
    addresses.push_back(block);
  }
  for (auto [block, bytes] : live)
    arena.release(block);
  return addresses;
}

TEST(Arena, BlocksAreDisjointAndAllMemoryComesBack) {
  Arena arena;
  for (unsigned seed = 0; seed < 10; ++seed)
    churn(arena, seed);
  // Only a chunk whose free ranges have all joined is unmapped.
  arena.shrink(0);
  EXPECT_EQ(arena.getCapacity(), 0);
}

TEST(Arena, RepeatedRequestsNeedNoMoreMemory) {
  Arena arena;
  auto run = [&] {
    void *small = arena.allocate(100), *first = arena.allocate(5 << 20);
    void *second = arena.allocate(3 << 20);
    arena.release(first);
    void *third = arena.allocate(4 << 20);
    for (void *block : {small, second, third})
      arena.release(block);
    return std::array{small, first, second, third};
  };
  std::array addresses = run();
  EXPECT_EQ(addresses[3], addresses[1]);
  EXPECT_EQ(run(), addresses);
  EXPECT_LT(arena.getCapacity(), 9 << 20);
}

TEST(Arena, GrowingRequestsDoNotAddUp) {
  Arena arena;
  for (int64_t bytes = 1 << 20; bytes <= 100 << 20; bytes += 1 << 20)
    arena.release(arena.allocate(bytes));
  EXPECT_LT(arena.getCapacity(), 203 << 20);
}

TEST(Arena, ImpossibleSizesGiveNull) {
  Arena arena;
  for (int64_t bytes : {int64_t{-1}, int64_t{1} << 59, INT64_MAX})
    EXPECT_EQ(arena.allocate(bytes), nullptr);
}

TEST(ScratchMemory, EachRunningTaskHasItsOwnArena) {
  ScratchMemory memory(ScratchMemory::kDefaultKeptBytes);
  Arena *own = &memory.getArena();
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (unsigned thread = 0; thread < 4; ++thread)
    threads.emplace_back([&, thread] {
      for (unsigned task = 0; task < 5; ++task) {
        ScratchMemory::TaskScope scope(memory);
        EXPECT_NE(&memory.getArena(), own);
        churn(memory.getArena(), 5 * thread + task);
      }
    });
  for (std::thread &thread : threads)
    thread.join();
  memory.endCall();
}

TEST(ScratchMemory, ATaskMayRunAnotherCall) {
  ScratchMemory outer(0), inner(0);
  Arena *innerOwn = &inner.getArena();
  ScratchMemory::TaskScope scope(outer);
  Arena *taken = &outer.getArena();
  EXPECT_EQ(&inner.getArena(), innerOwn);
  {
    ScratchMemory::TaskScope nested(inner);
    EXPECT_NE(&inner.getArena(), innerOwn);
  }
  EXPECT_EQ(&outer.getArena(), taken);
}

} // namespace
} // namespace multiramp::cpu
