// Several threads launch on one device, each time on buffers that they make and
// drop. Memory must stay flat. MULTIRAMP_SOAK_LAUNCHES sets the length.

#include "multiramp/JIT.h"
#include "test/Unit/Results.h"

#include <fmt/core.h>

#include <fstream>
#include <future>
#include <malloc.h>
#include <random>

using namespace multiramp;
using namespace multiramp::test;

namespace {

/// It has a temporary, a launch and a reduction.
constexpr const char *program = R"(
func.func @sum_of_doubles(%x: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %n = memref.dim %x, %c0 : memref<?xi32>
  %doubles = memref.alloc(%n) : memref<?xi32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = memref.load %x[%i] : memref<?xi32>
    %d = arith.addi %v, %v : i32
    memref.store %d, %doubles[%i] : memref<?xi32>
  } {mr.vectorize = 8}
  %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init(%zero) -> i32 {
    %v = memref.load %doubles[%i] : memref<?xi32>
    scf.reduce(%v : i32) {
    ^add(%a: i32, %b: i32):
      %s = arith.addi %a, %b : i32
      scf.reduce.return %s : i32
    }
  } {mr.vectorize = 8}
  memref.dealloc %doubles : memref<?xi32>
  return %sum : i32
})";

constexpr int threads = 4, rounds = 10;

/// Most results are dropped unread, while their work may be pending.
void launch(const Device &device, Queue &queue, const Kernel &kernel,
            int launches, unsigned seed) {
  std::mt19937 random(seed);
  for (int n = 0; n < launches; ++n) {
    int32_t count = 1 + random() % 300;
    Buffer sum = must(device.allocate(ElementType::I32, {}));
    must(queue.call(kernel, {must(device.upload(iota(count)))}, {sum}));
    if (n % 16 == 0)
      ASSERT_EQ(readInts(sum), Ints{count * (count - 1)});
  }
  must(queue.sync());
}

int64_t countHeapBytes() {
  struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

int64_t countResidentBytes() {
  int64_t mapped = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

using Soak = testing::TestWithParam<std::string>;

TEST_P(Soak, MemoryStaysFlat) {
  const char *length = std::getenv("MULTIRAMP_SOAK_LAUNCHES");
  int launches = length ? std::stoi(length) : 4000;
  Device device = must(Device::open(GetParam()));
  Kernel kernel = must(JIT().compile({program}, device));
  std::vector<Queue> queues;
  while (queues.size() < threads)
    queues.push_back(must(device.createQueue()));

  std::vector<int64_t> heap;
  for (int round = 0; round < rounds; ++round) {
    std::vector<std::future<void>> workers;
    workers.reserve(threads);
    for (Queue &queue : queues)
      workers.push_back(std::async(
          std::launch::async, launch, device, std::ref(queue), kernel,
          launches / (threads * rounds), round * threads + workers.size()));
    for (std::future<void> &worker : workers)
      worker.get();
    heap.push_back(countHeapBytes());
    MemoryStatistics memory = device.getMemoryStatistics();
    EXPECT_LT(memory.usedBytes + memory.pooledBytes, 4 << 20);
    if (length)
      fmt::print("{} launches: heap {} KiB, resident {} KiB, device {} KiB\n",
                 (round + 1) * launches / rounds, heap.back() >> 10,
                 countResidentBytes() >> 10,
                 (memory.usedBytes + memory.pooledBytes) >> 10);
  }
  // Pools fill to their bounds at their own pace, which the allowance covers.
  EXPECT_LT(heap.back() - heap[rounds / 2 - 1], 512 << 10);
}

INSTANTIATE_TEST_SUITE_P(, Soak, testing::Values("cpu", "vulkan"),
                         [](const auto &each) { return each.param; });

} // namespace
