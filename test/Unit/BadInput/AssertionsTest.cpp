#include "multiramp/Builder.h"
#include "test/Unit/BadInput/Programs.h"

using namespace multiramp;
using namespace multiramp::test;
using testing::HasSubstr;

namespace {

class Assertions : public OnEachDevice {};

TEST_P(Assertions, ThatArgumentsDecideRefuseTheCall) {
  Builder b("twice");
  Array x = b.input<int32_t>(1), y = b.output<int32_t>(1);
  const std::string message = "x and y differ: {} {0} $ %s \" \\ \n \xc3\xa9";
  b.when(x.dim(0) == 2, [&] { y(0) = 0; });
  b.parallel(x.dim(0), [&](const Value &i) {
    b.setLocation({"model.dsl", 7, 3});
    b.assertThat(x.dim(0) == y.dim(0), message);
    y(i) = x(i) * 2;
  });
  Source source = b.finish();

  for (bool unchecked : {false, true}) {
    Kernel kernel =
        must(JIT({.cache = false})
                 .compile(source, *device, {.unchecked = unchecked}));
    Queue queue = must(device->createQueue());
    auto callWith = [&](std::vector<int32_t> input,
                        std::vector<int32_t> &output) {
      Result<void> called = queue.call(kernel, {input, output});
      Result<void> synced = queue.sync();
      return called ? synced : called;
    };
    for (std::vector<int32_t> output : {std::vector{9}, std::vector{9, 9, 9}}) {
      Result<void> refused = callWith({1, 2}, output);
      ASSERT_EQ(errorOf(refused),
                "model.dsl:7:3: assertion failed: " + message);
      EXPECT_EQ(refused.error().location, (SourceLocation{"model.dsl", 7, 3}));
      EXPECT_THAT(output, testing::Each(9));
    }
    std::vector<int32_t> output = {9, 9};
    EXPECT_EQ(errorOf(callWith({}, output)), "") << "it is never reached";
    EXPECT_EQ(errorOf(callWith({1, 2}, output)), "");
    EXPECT_THAT(output, testing::ElementsAre(2, 4));
  }
}

TEST_P(Assertions, CountOnlyWhereTheyAreReached) {
  Source source = makeProgram(R"(%divides = arith.cmpi ne, %k, %c0 : index
      scf.if %divides {
        %rest = arith.remsi %n, %k : index
        %fits = arith.cmpi eq, %rest, %c0 : index
        cf.assert %fits, "k must divide n"
      })");
  for (bool unchecked : {false, true}) {
    EXPECT_TRUE(agrees(source, *device, 6, 0, {.unchecked = unchecked}));
    EXPECT_TRUE(agrees(source, *device, 6, 3, {.unchecked = unchecked}));
    EXPECT_EQ(errorOf(call(source, &*device, 6, 4, {.unchecked = unchecked})),
              "a {}.dsl:6:9: assertion failed: k must divide n");
  }
  EXPECT_EQ(errorOf(call(source, nullptr, 6, 4)),
            "a {}.dsl:6:9: assertion failed: k must divide n");
}

TEST_P(Assertions, ThatDataDecideFailTheCall) {
  Source source = makeProgram(R"(scf.parallel (%i) = (%c0) to (%n) step (%c1) {
        %v = memref.load %x[%i] : $X
        %w = arith.index_cast %v : i32 to index
        %differs = arith.cmpi ne, %w, %k : index
        cf.assert %differs, "found k"
        memref.store %one, %x[%i] : $X
      } {mr.vectorize = 4})");
  EXPECT_TRUE(agrees(source, *device, 7, 7));
  EXPECT_THAT(errorOf(call(source, &*device, 7, 6)),
              HasSubstr("a {}.dsl:6:9: assertion failed: found k"));
  EXPECT_EQ(errorOf(call(source, &*device, 7, 6, {.unchecked = true})), "");
}

INSTANTIATE_TEST_SUITE_P(, Assertions,
                         testing::ValuesIn(Device::getBackendNames()),
                         [](const auto &info) { return info.param; });

TEST(AssertionInACombiner, IsRefused) {
  Builder b("sum");
  Variable total = b.variable<int32_t>(0);
  b.parallel(4, [&](const Value &) {
    b.reduce(
        total,
        [&](const Value &x, const Value &y) {
          b.assertThat(x > 0, "positive");
          return x + y;
        },
        1);
  });
  EXPECT_THAT(errorOf(JIT().compile(b.finish(), "host")),
              HasSubstr("a combiner makes an assertion"));
  EXPECT_THAT(errorOf(JIT().compile(makeProgram(R"(
      %all = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%one) -> i32 {
        scf.reduce(%one : i32) { ^combine(%p: i32, %q: i32):
          %holds = arith.cmpi eq, %p, %q : i32
          cf.assert %holds, "equal"
          scf.reduce.return %p : i32 } })"),
                                    "host")),
              HasSubstr("it is in a combiner"));
}

} // namespace
