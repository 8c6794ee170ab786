// Checked mode finds the races that only data decide, and no others.

#include "test/Unit/BadInput/Programs.h"

using namespace multiramp;
using namespace multiramp::test;
using testing::HasSubstr;

namespace {

/// A parallel loop over 6 iterations, run twice. `body` starts on line 7. It
/// has %v = i, and %key = i % n, which is loaded from memory.
Source makeLoop(const std::string &body) {
  return makeProgram(R"(%c6 = arith.constant 6 : index
      scf.for %run = %c0 to %c2 step %c1 { scf.parallel (%i) = (%c0) to (%c6) step (%c1) {
      %v = memref.load %x[%i] : $X
      %loaded = arith.index_cast %v : i32 to index
      %key = arith.remui %loaded, %n : index
)" + body + "\n} }");
}

class Races : public testing::Test {
protected:
  std::string errorWith(const std::string &body, int64_t keys) {
    return errorOf(call(makeLoop(body), &cpu, keys, 0, {.checked = true}));
  }

  testing::AssertionResult passes(const std::string &body, int64_t keys) {
    return agrees(makeLoop(body), cpu, keys, 0, {.checked = true});
  }

  Device cpu = must(Device::open("cpu"));
};

TEST_F(Races, TwoStoresOfDifferentValues) {
  std::string scatter = "memref.store %v, %a[%c1, %key] : $A";
  EXPECT_TRUE(passes(scatter, 6));
  EXPECT_EQ(errorWith(scatter, 5),
            "a {}.dsl:7:1: 'memref.store' races with the store at a "
            "{}.dsl:7:1, in an earlier iteration of a parallel loop");
  EXPECT_TRUE(passes("memref.store %one, %a[%c1, %key] : $A", 2));
}

TEST_F(Races, ALoadAndAStoreInEitherOrder) {
  std::string gather = "%old = memref.load %a[%c1, %key] : $A\nmemref.store "
                       "%old, %a[%c1, %i] : $A";
  EXPECT_TRUE(passes(gather, 6));
  EXPECT_THAT(
      errorWith(gather, 4),
      HasSubstr("7:8: 'memref.load' races with the store at a {}.dsl:8:1"));
  EXPECT_THAT(
      errorWith("%j = arith.maxui %key, %c4 : index\n%old = memref.load "
                "%a[%c1, %j] : $A\nmemref.store %old, %a[%c1, %i] : $A",
                6),
      HasSubstr("9:1: 'memref.store' races with the load at a {}.dsl:8:8"));
}

TEST_F(Races, AccumulationsAndAtomicsAreNone) {
  std::string histogram = R"(%old = memref.load %a[%c1, %key] : $A
      %new = arith.addi %old, %v : i32
      memref.store %new, %a[%c1, %key] : $A
      )";
  EXPECT_TRUE(passes(histogram, 2));
  EXPECT_TRUE(passes(
      "%old = memref.atomic_rmw addi %v, %a[%c1, %key] : (i32, $A) -> i32", 2));
  EXPECT_THAT(errorWith(histogram + "memref.store %new, %a[%c2, %i] : $A", 2),
              HasSubstr("races with"));
}

TEST_F(Races, ADependenceWithoutLoadedSubscriptsRunsInOrder) {
  EXPECT_TRUE(passes("%old = memref.load %a[%c1, %c2] : $A\nmemref.store %old, "
                     "%a[%c1, %i] : $A",
                     6));
}

TEST_F(Races, ThroughViews) {
  std::string body = R"(%flat = memref.collapse_shape %a [[0, 1]] : $A into $X
      %j = arith.addi %key, %c6 : index
      %old = memref.load %flat[%j] : $X
      memref.store %old, %a[%c1, %i] : $A)";
  EXPECT_TRUE(passes(body, 6));
  EXPECT_THAT(errorWith(body, 4), HasSubstr("races with"));
}

TEST_F(Races, ABadSubscriptIsReportedAsSuch) {
  EXPECT_THAT(errorWith("memref.store %v, %a[%key, %c0] : $A", 6),
              HasSubstr("7:1: 'memref.store' is out of bounds"));
}

} // namespace
