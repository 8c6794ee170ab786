// A call must stop where the interpreter does, in checked mode and by default
// on every device, and the checks must change no result.

#include "test/Unit/BadInput/Programs.h"

#include <numeric>

using namespace multiramp;
using namespace multiramp::test;
using testing::HasSubstr;

namespace {

/// %n is 1, and what goes wrong depends on %i, which is %k by way of memory.
struct Case {
  std::string body;
  int64_t good, bad;
  std::string complaint;
  std::string symbols = {};
};

constexpr int64_t far = int64_t{1} << 40;

const std::string storeI = "\n%t = arith.index_cast %r : index to i32\n"
                           "memref.store %t, %x[%c0] : $X";
const std::string lanes = "%v = vector.broadcast %one : i32 to $V\n"
                          "%m = vector.create_mask %c2 : vector<4xi1>\n";
const std::string wideView =
    "%w = memref.reinterpret_cast %x to offset: [0], sizes: [%i], "
    "strides: [1] : $X to $X\n%last = arith.subi %i, %c1 : index\n";

const Case cases[] = {
    {"memref.store %one, %a[%c0, %i] : $A", 5, 6,
     "'memref.store' is out of bounds: subscript 1 is 6, and the size is 6"},
    {"%v = memref.load %x[%i] : $X\nmemref.store %v, %x[%c0] : $X", 0, -far,
     "subscript 0 is -1099511627776"},
    {"%o = memref.atomic_rmw addi %one, %x[%i] : (i32, $X) -> i32", 7, far,
     "'memref.atomic_rmw' is out of bounds"},
    {"%r = arith.divui %c4, %i : index" + storeI, 3, 0,
     "'arith.divui' divides by zero"},
    {"%min = arith.constant -9223372036854775808 : index\n"
     "%r = arith.remsi %min, %i : index" +
         storeI,
     -3, -1, "divides the least integer by -1"},
    {"%r = affine.apply affine_map<()[s] -> (7 floordiv s)>()[%k]" + storeI, 2,
     0, "divides by 0, which is not positive"},
    {"%r = affine.apply affine_map<()[s] -> (0 floordiv s)>()[%k]" + storeI, 2,
     -1, "divides by -1, which is not positive"},
    {"%d = vector.load %x[%i] : $X, $V\n%q = arith.divsi %d, %d : $V\n"
     "vector.store %q, %x[%c0] : $X, $V",
     1, 0, "'arith.divsi' divides by zero"},
    {"%o = memref.generic_atomic_rmw %x[%i] : $X { ^body(%old: i32):\n"
     "%q = arith.divsi %one, %old : i32\nmemref.atomic_yield %q : i32 }",
     1, 0, "divides by zero"},
    {"scf.for %j = %c0 to %c4 step %i { memref.store %one, %x[%j] : $X }", 3, 0,
     "'scf.for' has a step of 0"},
    {"scf.parallel (%j) = (%c0) to (%c4) step (%i) {\n"
     "memref.store %one, %x[%j] : $X } {mr.vectorize = 4}",
     2, -1, "has a step of -1"},
    {"%w = memref.alloc(%i) : $X", 0, -1, "has a size of -1"},
    {"%w = memref.subview %x[%i][3][2] : $X to "
     "memref<3xi32, strided<[2], offset: ?>>\n"
     "memref.store %one, %w[%c2] : memref<3xi32, strided<[2], offset: ?>>",
     3, 4, "size 8 in dimension 0, but the call needs indices 4 to 8"},
    {wideView + "memref.store %one, %w[%last] : $X", 8, 9,
     "touches element 8 of the 8 that argument 0 spans"},
    {wideView + "%yes = arith.cmpi eq, %n, %c1 : index\n"
                "%s = arith.select %yes, %w, %x : $X "
                "memref.store %one, %s[%last] : $X",
     8, far, "argument 0 spans 8 elements"},
    {wideView + "%s = memref.cast %w : $X to memref<8xi32>", 8, 7,
     "has a size of 7 where its type says 8"},
    {wideView + "memref.copy %x, %w : $X to $X", 8, 7,
     "copies a size of 8 to a size of 7"},
    {lanes + "vector.store %v, %x[%i] : $X, $V", 4, 5,
     "'vector.store' is out of bounds: argument 0 spans 8 elements, but the "
     "call needs indices 5 to 8"},
    {lanes + "vector.maskedstore %x[%i], %m, %v : $X, vector<4xi1>, $V", 6, 7,
     "touches element 8 of"},
    {lanes + "%at = vector.load %a[%i, %c0] : $A, $V\n"
             "vector.scatter %x[%c0][%at], %m, %v : $X, $V, vector<4xi1>, $V",
     1, 2, "touches element 13 of"},
    {lanes + "%r = mr.ramp %c0 [%i] : vector<4xindex>\n"
             "mr.store %v, %x[%r] mask %m : $X[vector<4xindex>], $V",
     7, 8, "subscript 0 is 8"},
    // In one of many tiles, whose sums are then not all written.
    {"%big = arith.constant 1000000 : index %at = arith.constant 777777 : "
     "index\n"
     "%s = scf.parallel (%j) = (%c0) to (%big) step (%c1) init(%one) -> i32 {\n"
     "%is = arith.cmpi eq, %j, %at : index\n"
     "%p = arith.select %is, %i, %c1 : index\n"
     "%v = memref.load %x[%p] : $X\n"
     "scf.reduce(%v : i32) { ^add(%l: i32, %r: i32):\n"
     "%u = arith.addi %l, %r : i32 scf.reduce.return %u : i32 }\n"
     "} {mr.vectorize = 8}\nmemref.store %s, %x[%c0] : $X",
     7, far, "'memref.load' is out of bounds"},
    {"gpu.launch_func @k::@k blocks in (%c4, %c1, %c1) threads in (%c4, %c1, "
     "%c1) args(%a : $A, %i : index)",
     0, 1, "subscript 0 is 4, and the size is 4",
     "gpu.module @k { gpu.func @k(%a: $A, %shift: index) workgroup(%l: "
     "memref<4xi32, #gpu.address_space<workgroup>>) kernel {\n"
     "%g = gpu.block_id x %t = gpu.thread_id x\n"
     "%v = memref.load %a[%g, %t] : $A %p = arith.addi %t, %shift : index\n"
     "memref.store %v, %l[%p] : memref<4xi32, #gpu.address_space<workgroup>>\n"
     "gpu.barrier gpu.return } }"},
};

Source programOf(const Case &each) {
  return makeProgram("%cell = memref.alloca() : memref<index> "
                     "memref.store %k, %cell[] : memref<index> "
                     "%i = memref.load %cell[] : memref<index>\n" +
                         each.body,
                     each.symbols);
}

class CheckedMode : public testing::Test {
protected:
  Device device = *Device::open("cpu");
  CompileOptions checked = {.checked = true};
};

TEST_F(CheckedMode, StopsAtTheLineOfTheFault) {
  for (const Case &each : cases) {
    SCOPED_TRACE(each.body);
    Source source = programOf(each);
    auto expected = call(source, nullptr, 1, each.bad);
    auto stopped = call(source, &device, 1, each.bad, checked);
    ASSERT_FALSE(expected);
    ASSERT_THAT(errorOf(stopped), HasSubstr(each.complaint));
    EXPECT_EQ(stopped.error().location.file, source.name);
    EXPECT_EQ(stopped.error().location.line, expected.error().location.line);
    EXPECT_TRUE(agrees(source, device, 1, each.good, checked));
  }
}

TEST_F(CheckedMode, KernelLaunchedAloneWritesNothingOutside) {
  Result<Kernel> kernel = JIT().compile({R"(
    gpu.module @k { gpu.func @k(%x: memref<?xindex>) kernel {
      %i = gpu.global_id x
      memref.store %i, %x[%i] : memref<?xindex> loc("mine.dsl":12:3)
      gpu.return
    } })"},
                                        device, checked);
  ASSERT_EQ(errorOf(kernel), "");
  Queue queue = *device.createQueue();
  std::vector<int64_t> memory(64, -1);
  std::span inside = std::span(memory).first(32);
  Result<void> stopped =
      queue.launch(*kernel, Grid::groups({16}, {4}), {inside});
  ASSERT_FALSE(stopped);
  EXPECT_EQ(stopped.error().location, (SourceLocation{"mine.dsl", 12, 3}));
  EXPECT_THAT(std::span(memory).subspan(32), testing::Each(-1));

  EXPECT_EQ(errorOf(queue.launch(*kernel, Grid::groups({8}, {4}), {inside})),
            "");
  EXPECT_EQ(std::accumulate(inside.begin(), inside.end(), int64_t{0}), 496);
}

TEST_F(CheckedMode, HalfWrittenBuffersCannotBeRead) {
  Result<Kernel> kernel =
      JIT().compile(makeProgram("memref.store %one, %x[%n] : $X\n"
                                "%q = arith.divsi %c4, %k : index"),
                    device, checked);
  ASSERT_EQ(errorOf(kernel), "");
  Queue queue = *device.createQueue();
  Buffer x = *device.upload(std::vector<int32_t>(8));
  Buffer a = *device.allocate(ElementType::I32, {1, 1});
  EXPECT_FALSE(queue.call(*kernel, {x, a, 8, 1}));
  EXPECT_EQ(errorOf(x.read<int32_t>()), "");
  EXPECT_FALSE(queue.call(*kernel, {x, a, 7, 0}));
  EXPECT_THAT(errorOf(x.read<int32_t>()), HasSubstr("divides by zero"));
}

using DefaultChecks = OnEachDevice;

TEST_P(DefaultChecks, StopAtTheLineOfTheFault) {
  for (const Case &each : cases) {
    SCOPED_TRACE(each.body);
    Source source = programOf(each);
    auto expected = call(source, nullptr, 1, each.bad);
    auto stopped = call(source, &*device, 1, each.bad);
    ASSERT_FALSE(expected);
    ASSERT_FALSE(stopped);
    EXPECT_EQ(stopped.error().location.line, expected.error().location.line)
        << errorOf(stopped);
    EXPECT_TRUE(agrees(source, *device, 1, each.good));
  }
}

INSTANTIATE_TEST_SUITE_P(, DefaultChecks,
                         testing::ValuesIn(Device::getBackendNames()),
                         [](const auto &each) { return each.param; });

} // namespace
