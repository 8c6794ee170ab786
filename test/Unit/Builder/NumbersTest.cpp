// Saturation, combiners of several values, and prints.

#include "test/Unit/Builder/Fixture.h"

#include <algorithm>
#include <limits>

using namespace multiramp;
using namespace multiramp::test;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

using Numbers = OnEachDevice;
RUN_ON_EACH_DEVICE(Numbers);

__extension__ using Wide = __int128;

template <typename T>
T saturate(Wide number) {
  return static_cast<T>(std::clamp<Wide>(number, std::numeric_limits<T>::min(),
                                         std::numeric_limits<T>::max()));
}

/// Adds a result with each saturating operation on pairs of extreme `T`s, and
/// returns what it must hold.
template <typename T>
std::vector<int64_t> addSaturations(Builder &b) {
  using Limits = std::numeric_limits<T>;
  const std::vector<T> numbers = {0,
                                  1,
                                  2,
                                  static_cast<T>(-1),
                                  static_cast<T>(-2),
                                  Limits::max(),
                                  Limits::max() - 1,
                                  Limits::max() / 2 + 1,
                                  Limits::min(),
                                  Limits::min() + 1};
  Array table = b.table(numbers);
  Array out = b.scratch<int64_t>({table.dim(0), table.dim(0), 7});
  b.parallel({table.dim(0), table.dim(0)}, [&](const Value &i, const Value &j) {
    Value x = table(i), y = table(j);
    int k = 0;
    for (const Value &result :
         {saturatingAdd(x, y), saturatingSub(x, y), saturatingMul(x, y),
          saturatingCast<int8_t>(x), saturatingCast<uint16_t>(x),
          saturatingCast<int32_t>(x), saturatingCast<uint64_t>(x)})
      out(i, j, k++) = cast<int64_t>(result);
  });
  b.result(out);

  std::vector<int64_t> expected;
  for (T x : numbers) {
    for (T y : numbers) {
      Wide product = 0;
      if (__builtin_mul_overflow(x, y, &product))
        product = Limits::max();
      for (Wide result : std::initializer_list<Wide>{
               saturate<T>(Wide{x} + y), saturate<T>(Wide{x} - y),
               saturate<T>(product), saturate<int8_t>(x), saturate<uint16_t>(x),
               saturate<int32_t>(x), saturate<uint64_t>(x)})
        expected.push_back(static_cast<int64_t>(result));
    }
  }
  return expected;
}

TEST_P(Numbers, Saturate) {
  std::vector expected = {
      addSaturations<int8_t>(b),  addSaturations<uint8_t>(b),
      addSaturations<int32_t>(b), addSaturations<uint32_t>(b),
      addSaturations<int64_t>(b), addSaturations<uint64_t>(b)};
  EXPECT_EQ(call<int64_t>(), expected);
}

TEST(Saturation, UsesTheInstructionsOfTheProcessor) {
  Builder b("brighten");
  Array bytes = b.output<uint8_t>(1), samples = b.output<int16_t>(1);
  Array cuts = b.input<int16_t>(1);
  b.parallel(bytes.dim(0), lanes(32),
             [&](const Value &i) { bytes(i) = saturatingAdd(bytes(i), 40); });
  b.parallel(samples.dim(0), lanes(16), [&](const Value &i) {
    samples(i) = saturatingSub(samples(i), cuts(i));
  });
  EXPECT_THAT(must(JIT().emit(b.finish(), "x86-64-v3", OutputForm::Assembly)),
              AllOf(HasSubstr("vpaddusb"), HasSubstr("vpsubsw")));
}

/// Returns the greatest element of a matrix, and its first position as
/// `Position`.
template <typename Position>
Values findGreatest(Builder &b, Variable &count) {
  Array x = b.input<float>(2);
  Variable best = b.variable(-1.0F), where = b.variable<Position>(-1);
  b.parallel({x.dim(0), x.dim(1)}, lanes(8),
             [&](const Value &i, const Value &j) {
               auto firstGreatest = [](const Values &one, const Values &other) {
                 Value wins = (other[0] > one[0]) |
                              ((other[0] == one[0]) & (other[1] < one[1]));
                 return Values{select(wins, other[0], one[0]),
                               select(wins, other[1], one[1])};
               };
               b.reduceJointly({best, where}, firstGreatest,
                               {x(i, j), cast<Position>(i * x.dim(1) + j)});
               count += 1;
             });
  return {best, where};
}

TEST_P(Numbers, ACombinerJoinsSeveralValues) {
  Variable count = b.variable(0);
  returnAll(findGreatest<int32_t>(b, count));
  returnAll({count});
  std::vector<float> x(30 * 70, 2);
  x[777] = x[1500] = x[2099] = 9;
  EXPECT_THAT(call({{x.data(), Layout::rowMajor(ElementType::F32, {30, 70})}}),
              ElementsAre(Ints{9, 777}, Ints{2100}));
  EXPECT_THAT(call({{x.data(), Layout::rowMajor(ElementType::F32, {0, 70})}}),
              ElementsAre(Ints{-1, -1}, Ints{0}));
  EXPECT_THAT(explainOnCpu(), HasSubstr("vectorized with"));
}

TEST_P(Numbers, ACombinerJoinsMoreThanAWord) {
  Variable count = b.variable(0);
  returnAll(findGreatest<int64_t>(b, count));
  returnAll({count});
  std::vector<float> x(30 * 70, 2);
  x[777] = x[1500] = x[2099] = 9;
  EXPECT_THAT(call({{x.data(), Layout::rowMajor(ElementType::F32, {30, 70})}}),
              ElementsAre(Ints{9, 777}, Ints{2100}));
}

TEST_P(Numbers, ACombinerOfSeveralValuesRunsInASerialLoop) {
  Variable previous = b.variable(0), current = b.variable(1);
  b.loop(10, [&](const Value &) {
    b.reduceJointly({previous, current},
                    [](const Values &old, const Values &step) {
                      return Values{old[1],
                                    old[0] * step[0] + old[1] * step[1]};
                    },
                    {1, 1});
  });
  returnAll({previous, current});
  EXPECT_THAT(call(), ElementsAre(Ints{55, 89}));
}

TEST_P(Numbers, PrintInOrderOnTheCpuAlone) {
  b.setLocation({"f.dsl", 2, 1});
  Array x = b.output<int>(1);
  b.parallel(x.dim(0), [&](const Value &i) {
    x(i) -= 1;
    b.when(i % 50000 == 0, [&] { b.print("x[{}] = {}", {i, x(i)}); });
  });
  b.print("{{%s}} {} {} {} {} {}", {b.constant<uint8_t>(200), UINT64_MAX, true,
                                    0.1F, b.constant(ScalarType::F16, -1.5)});
  if (runner->device.getInfo().backend != "cpu") {
    EXPECT_ERROR(
        runner->jit.compile(b.finish(), runner->device),
        "f.dsl:2:1: the program prints, which it can do only on the CPU");
    return;
  }
  Ints elements = iota(150001);
  testing::internal::CaptureStderr();
  call({elements});
  EXPECT_EQ(
      testing::internal::GetCapturedStderr(),
      "x[0] = -1\nx[50000] = 49999\nx[100000] = 99999\nx[150000] = 149999\n"
      "{%s} 200 18446744073709551615 1 0.100000001 -1.5\n");
}

} // namespace
