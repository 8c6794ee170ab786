// One JIT under several threads, and over many kernels.

#include "lib/Support/Files.h"
#include "test/Unit/JIT/Fixture.h"

#include <malloc.h>
#include <thread>

using namespace multiramp;
using namespace multiramp::test;

namespace {

using LifetimeTest = InFolder;

/// Adds `value` to each element, in a launch.
Source addToAll(int value) {
  return {R"(func.func @add(%x: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.constant )" +
          std::to_string(value) + R"( : i32
  %n = memref.dim %x, %c0 : memref<?xi32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %0 = memref.load %x[%i] : memref<?xi32>
    %1 = arith.addi %0, %k : i32
    memref.store %1, %x[%i] : memref<?xi32>
  } {mr.vectorize = 8}
  return
})"};
}

void compileAndLaunch(const JIT &jit, const Device &device, int value) {
  Result<Kernel> kernel = jit.compile(addToAll(value), device);
  ASSERT_EQ(errorOf(kernel), "");
  std::vector<int32_t> x(1001, 1);
  ASSERT_EQ(errorOf(device.createQueue()->call(*kernel, {x})), "");
  EXPECT_THAT(x, testing::Each(1 + value));
}

void onFourThreads(const std::function<void(int)> &work) {
  std::vector<std::jthread> threads(4);
  for (int thread = 0; thread < 4; ++thread)
    threads[thread] = std::jthread(work, thread);
}

TEST_F(LifetimeTest, ThreadsCompileAndLaunchAtOnce) {
  for (const char *name : {"cpu", "vulkan"}) {
    Device device = *Device::open(name);
    // Threads meet on each source, and push it out of memory.
    JIT jit({.cacheFolder = folder, .maxMemoryCacheBytes = 12000});
    onFourThreads([&](int thread) {
      for (int round = 0; round < 12; ++round)
        compileAndLaunch(jit, device, (thread + round) % 6);
    });
    auto [memoryHits, diskHits, misses] = jit.getCacheStatistics();
    EXPECT_EQ(memoryHits + diskHits + misses, 48U);
    EXPECT_LE(misses, 24U);
  }
}

TEST_F(LifetimeTest, ThreadsGetTheCodeThatOneThreadGets) {
  const char *targets[] = {"host", "neoverse-n1", "vulkan", "sm_90", "gfx942"};
  JIT jit({.cache = false});
  std::vector<std::string> code[4];
  onFourThreads([&](int thread) {
    for (const char *target : targets)
      code[thread].push_back(jit.compile(addToAll(thread), target)->code);
  });
  for (int thread = 0; thread < 4; ++thread)
    for (size_t index = 0; index < std::size(targets); ++index)
      EXPECT_TRUE(code[thread][index] ==
                  jit.compile(addToAll(thread), targets[index])->code)
          << targets[index];
}

/// glibc keeps a few freed blocks of each small size for the thread, and counts
/// them as in use. Once that cache is full, it adds the same to every reading.
void fillThreadCache() {
  for (size_t size = 24; size <= 1032; size += 16)
    std::vector<std::string>(32, std::string(size - 1, ' ')).clear();
}

/// Bytes on the heap, and mapped in all.
std::pair<size_t, size_t> measureMemory() {
  fillThreadCache();
  return {mallinfo2().uordblks,
          std::stoul(*readFile("/proc/self/statm")) * getpagesize()};
}

TEST_F(LifetimeTest, DroppedKernelsLeaveMemoryFlat) {
  const char *wanted = std::getenv("MULTIRAMP_DROP_ROUNDS");
  const int rounds = wanted ? std::stoi(wanted) : 80;
  Device device = *Device::open("cpu");
  JIT jit({.cache = false});
  // A context grows until it is replaced, so take the low point of each span.
  int value = 0;
  auto measureSpan = [&] {
    size_t heap = SIZE_MAX, mapped = SIZE_MAX;
    for (int round = 0; round < 80; ++round) {
      compileAndLaunch(jit, device, value++);
      auto [heapNow, mappedNow] = measureMemory();
      heap = std::min(heap, heapNow);
      mapped = std::min(mapped, mappedNow);
    }
    return std::pair(heap, mapped);
  };
  measureSpan();
  auto early = measureSpan(), late = early;
  for (int done = 0; done < rounds; done += 80)
    late = measureSpan();
#ifdef MULTIRAMP_SANITIZED
  GTEST_SKIP()
      << "a sanitizer holds on to freed memory, and finds leaks itself";
#endif
  RecordProperty("memory", testing::PrintToString(std::pair(early, late)));
  EXPECT_LT(late.first, early.first + 32000);
  // Less than a page for each round of a span.
  EXPECT_LT(late.second, early.second + 300000);
}

} // namespace
