// Ordinary mistakes in subscripts, sizes and divisors, with default options.
// Each must give an error, and leave alone the memory around the caller's
// arrays.

#include "test/Unit/CAPI/Fixture.h"

#include <numeric>

namespace multiramp::test {
namespace {

using testing::Each;

/// An array in the middle of a larger block.
class FencedArray {
public:
  /// Element k is `first + k * step`.
  explicit FencedArray(int64_t size, int32_t first = 0, int32_t step = 0)
      : block(size + 2 * margin, sentinel), size(size) {
    for (int64_t k = 0; k < size; ++k)
      block[margin + k] = static_cast<int32_t>(first + k * step);
  }
  MrArgument toArgument() {
    return mrArgumentFromArray(&block[margin], {MR_I32, 1, &size, nullptr});
  }
  std::span<const int32_t> getElements() const {
    return std::span(block).subspan(margin, size);
  }
  bool hasIntactFences() const {
    auto isIntact = [](std::span<const int32_t> fence) {
      return std::ranges::count(fence, sentinel) == margin;
    };
    return isIntact(std::span(block).first(margin)) &&
           isIntact(std::span(block).last(margin));
  }

private:
  static constexpr int64_t margin = 2048;
  static constexpr int32_t sentinel = 0x5afe5afe;
  std::vector<int32_t> block;
  int64_t size;
};

struct Call {
  FencedArray x, y;
  int64_t scalar = 0;
};

struct Mistake {
  /// The body of a loop of %i over the %n elements of %x, from line 2.
  std::string body;
  Call good, bad;
  unsigned line;
  std::string error;
  /// Whether the arguments alone decide, so that nothing is written.
  bool isRefused;
};

const std::string loadKey = "%key = memref.load %x[%i] : memref<?xi32> "
                            "%at = arith.index_cast %key : i32 to index\n";

std::vector<Mistake> listMistakes() {
  using Array = FencedArray;
  const std::string rows =
      "%p = arith.addi %s, %i : index %end = arith.addi %p, %c1 : index "
      "scf.for %j = %c0 to %end step %c1 {\n"
      "memref.store %one, %y[%j] : memref<?xi32> }";
  const std::string strided = "%at = arith.muli %i, %s : index\n"
                              "memref.store %one, %y[%at] : memref<?xi32>";
  return {
      // A triangular loop runs past a full cache.
      {rows,
       {Array(2), Array(256), 254},
       {Array(2), Array(256), 255},
       3,
       "subscript 0 is 256, and the size is 256, in argument 1 ('y')",
       true},
      {rows,
       {Array(0), Array(256), INT64_MAX},
       {Array(2), Array(256), INT64_MAX},
       2,
       "overflows",
       true},
      // The last subscript wraps around to 0.
      {strided,
       {Array(1), Array(8), int64_t{1} << 62},
       {Array(5), Array(8), int64_t{1} << 62},
       3,
       "argument 1 ('y') has size 8",
       true},
      // The upper bound of a window wraps, and its first address does too.
      {"%c4 = arith.constant 4 : index %p = arith.addi %s, %c1 : index "
       "%from = arith.muli %s, %c4 : index %to = arith.muli %p, %c4 : index "
       "scf.for %j = %from to %to step %c1 {\n"
       "memref.store %one, %y[%j] : memref<?xi32> }",
       {Array(1), Array(8), 1},
       {Array(1), Array(8), INT64_MAX / 4},
       2,
       "overflows",
       true},
      // The clamp uses the size of the wrong array.
      {"%p = arith.subi %i, %c1 : index %q = arith.maxsi %p, %c0 : index "
       "%last = arith.subi %n, %c1 : index %at = arith.minsi %q, %last : "
       "index\n"
       "memref.store %one, %y[%at] : memref<?xi32>",
       {Array(1920), Array(1919)},
       {Array(1920), Array(2)},
       3,
       "subscript 0 is 2, and the size is 2",
       true},
      // A subscript in 32 bits that is promised not to wrap.
      {"%p = arith.index_cast %i : index to i32 %w = arith.index_cast %s : "
       "index to i32 "
       "%q = arith.muli %p, %w overflow<nsw> : i32 %r = arith.muli %q, %w "
       "overflow<nsw> : i32 "
       "%at = arith.index_cast %r : i32 to index\n"
       "memref.store %one, %y[%at] : memref<?xi32>",
       {Array(40), Array(157), 2},
       {Array(40), Array(157), 65536},
       3,
       "overflows",
       true},
      {loadKey + "%q = arith.divsi %one, %key : i32 "
                 "memref.store %q, %y[%i] : memref<?xi32>",
       {Array(40, 1, 1), Array(40)},
       {Array(40, -37, 1), Array(40)},
       3,
       "divides by zero",
       false},
      // A gather, past either end.
      {loadKey + "%v = memref.load %y[%at] : memref<?xi32> "
                 "memref.store %v, %x[%i] : memref<?xi32>",
       {Array(37, 0, 1), Array(37)},
       {Array(37, 0, 1), Array(36)},
       3,
       "subscript 0 is 36, and the size is 36, in argument 1 ('y')",
       false},
      {loadKey + "%unused = memref.load %y[%at] : memref<?xi32>",
       {Array(37, 36, -1), Array(37)},
       {Array(37, 35, -1), Array(37)},
       3,
       "subscript 0 is -1, and the size is 37",
       false},
      // The output is too small, which matters only if a store past it runs.
      {loadKey + "%is = arith.cmpi sgt, %at, %c0 : index "
                 "scf.if %is { memref.store %key, %y[%i] : memref<?xi32> }",
       {Array(1000, 10, -1), Array(10)},
       {Array(1000, 0, 1), Array(10)},
       3,
       "and the size is 10",
       false},
      // A histogram.
      {loadKey + "%old = memref.load %y[%at] : memref<?xi32> "
                 "%new = arith.addi %old, %one : i32 "
                 "memref.store %new, %y[%at] : memref<?xi32>",
       {Array(13, 0, 1), Array(13)},
       {Array(13, 0, 1), Array(10)},
       3,
       "and the size is 10",
       false},
      // The end of a sparse row.
      {loadKey + "scf.for %j = %i to %at step %c1 { "
                 "memref.store %one, %y[%j] : memref<?xi32> }",
       {Array(9, 0, 5), Array(40)},
       {Array(9, 0, 5), Array(39)},
       3,
       "argument 1 ('y') has size 39",
       false},
  };
}

class CAPIMistakes : public testing::TestWithParam<const char *> {};

TEST_P(CAPIMistakes, AreErrorsAndTouchNothingOutside) {
  Device probe;
  if (MrError *error = mrDeviceOpen(GetParam(), nullptr, probe.reset()))
    GTEST_SKIP() << messageOf(error);
  Session session(GetParam());
  for (const char *request : {"", "{mr.vectorize = 8}"})
    for (Mistake &mistake : listMistakes()) {
      SCOPED_TRACE(mistake.body + request);
      Kernel kernel = session.compile(makeSource(
          "func.func @f(%x: memref<?xi32> loc(\"x\"), %y: memref<?xi32> "
          "loc(\"y\"), %s: index) { %c0 = arith.constant 0 : index "
          "%c1 = arith.constant 1 : index %one = arith.constant 1 : i32 "
          "%n = memref.dim %x, %c0 : memref<?xi32> "
          "scf.for %i = %c0 to %n step %c1 {\n" +
          mistake.body + "\n}" + request + " return }"));
      auto run = [&](Call &call) {
        MrArgument arguments[] = {call.x.toArgument(), call.y.toArgument(),
                                  mrArgumentFromInt(call.scalar)};
        MrError *error =
            mrQueueCall(session.queue, kernel, arguments, 3, nullptr, 0);
        return error ? error : mrQueueSync(session.queue);
      };
      MrError *error = run(mistake.bad);
      ASSERT_NE(error, nullptr);
      EXPECT_EQ(mrErrorGetLocation(error).line, mistake.line);
      EXPECT_ERROR(error, mistake.error);
      if (mistake.isRefused) {
        EXPECT_THAT(mistake.bad.y.getElements(), Each(0));
      }
      EXPECT_EQ(messageOf(run(mistake.good)), "");
      for (const Call *call : {&mistake.bad, &mistake.good})
        EXPECT_TRUE(call->x.hasIntactFences() && call->y.hasIntactFences());
    }
}

TEST_P(CAPIMistakes, RacesAndWideCastsGiveTheResultInOrder) {
  Device probe;
  if (MrError *error = mrDeviceOpen(GetParam(), nullptr, probe.reset()))
    GTEST_SKIP() << messageOf(error);
  Session session(GetParam());
  auto run = [&](const std::string &body, FencedArray &x, FencedArray &y) {
    Kernel kernel = session.compile(makeSource(
        "func.func @f(%x: memref<?xi32>, %y: memref<?xi32>) { "
        "%c0 = arith.constant 0 : index %c1 = arith.constant 1 : index "
        "%one = arith.constant 1 : i32 %n = memref.dim %x, %c0 : memref<?xi32> "
        "scf.parallel (%i) = (%c1) to (%n) step (%c1) { " +
        loadKey + body + " } {mr.vectorize = 8} return }"));
    MrArgument arguments[] = {x.toArgument(), y.toArgument()};
    must(mrQueueCall(session.queue, kernel, arguments, 2, nullptr, 0));
    must(mrQueueSync(session.queue));
    EXPECT_TRUE(x.hasIntactFences() && y.hasIntactFences());
    return y.getElements().back();
  };
  auto add = [](const std::string &term, const std::string &at) {
    return "%old = memref.load %y[" + at +
           "] : memref<?xi32> %new = arith.addi %old, " + term +
           " : i32 memref.store %new, %y[" + at + "] : memref<?xi32>";
  };
  FencedArray threes(1001, 3), bins(4), counts(1000, 0, 1), total(1),
      bytes(1000);
  EXPECT_EQ(run(add("%one", "%at"), threes, bins), 1000);
  EXPECT_EQ(run(add("%key", "%c0"), counts, total), 499500);
  EXPECT_EQ(run("%real = arith.sitofp %key : i32 to f32 %byte = arith.fptoui "
                "%real : f32 to i8 "
                "%wide = arith.extui %byte : i8 to i32 memref.store %wide, "
                "%y[%i] : memref<?xi32>",
                counts, bytes),
            255);
  // Independent, unless the two are one array.
  EXPECT_EQ(run("%before = arith.subi %i, %c1 : index %old = memref.load "
                "%x[%before] : memref<?xi32> "
                "%new = arith.addi %old, %one : i32 memref.store %new, %y[%i] "
                ": memref<?xi32>",
                threes, threes),
            1003);
}

TEST_P(CAPIMistakes, ScratchShowsNoEarlierCall) {
  Device probe;
  if (MrError *error = mrDeviceOpen(GetParam(), nullptr, probe.reset()))
    GTEST_SKIP() << messageOf(error);
  Session session(GetParam());
  Kernel kernel = session.compile(makeSource(R"(
func.func @f(%x: memref<?xi32>, %written: index) -> index {
  %c0 = arith.constant 0 : index
  %seven = arith.constant 7 : i32
  %n = memref.dim %x, %c0 : memref<?xi32>
  %t = memref.alloc(%n) : memref<?xi32>
  affine.for %i = 0 to %written {
    affine.store %seven, %t[%i] : memref<?xi32>
  }
  memref.copy %t, %x : memref<?xi32> to memref<?xi32>
  memref.dealloc %t : memref<?xi32>
  return %n : index
})"));
  Ints x(std::vector<int32_t>(1000));
  for (int64_t written : {1000, 10}) {
    must(session.call(kernel, {x, mrArgumentFromInt(written)}));
    must(mrQueueSync(session.queue));
    EXPECT_EQ(std::accumulate(x.values.begin(), x.values.end(), 0),
              7 * written);
  }
}

INSTANTIATE_TEST_SUITE_P(, CAPIMistakes,
                         testing::Values("cpu", "vulkan", "cuda", "hip"),
                         [](const auto &each) { return each.param; });

} // namespace
} // namespace multiramp::test
