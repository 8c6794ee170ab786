// Every operation and cast on every type, against C++.

#include "test/Unit/Builder/Fixture.h"

#include <cmath>
#include <functional>
#include <memory>

using namespace multiramp;
using namespace multiramp::test;

namespace {

template <typename T>
struct Binary {
  std::string_view name;
  std::function<Value(const Value &, const Value &)> build;
  std::function<T(T, T)> compute;
};

/// Applies each op to all pairs of `numbers`. `agree` compares two outcomes.
template <typename T, typename Agree>
void checkAllPairs(const std::vector<Binary<T>> &ops,
                   const std::vector<T> &numbers, Agree agree) {
  Builder b("ops");
  Array in = b.input<T>(1, {.noalias = true}),
        out = b.output<T>(3, {.noalias = true});
  b.loop(in.dim(0), [&](const Value &i) {
    b.loop(in.dim(0), lanes(4), [&](const Value &j) {
      for (size_t op = 0; op < ops.size(); ++op)
        out(op, i, j) = cast<T>(ops[op].build(in(i), in(j)));
    });
  });
  int64_t count = std::ssize(numbers);
  std::vector<T> found(ops.size() * count * count);
  Runner("cpu").call(
      b, {numbers,
          {found.data(), Layout::rowMajor(elementTypeOf<T>(),
                                          {std::ssize(ops), count, count})}});
  auto next = found.begin();
  for (const Binary<T> &op : ops)
    for (T x : numbers)
      for (T y : numbers)
        if (T got = *next++, wanted = op.compute(x, y); !agree(got, wanted))
          ADD_FAILURE() << op.name << " of " << +x << " and " << +y << " is "
                        << +got << ", not " << +wanted;
}

#define OP(built, computed)                                                    \
  {#built,                                                                     \
   []([[maybe_unused]] const Value &x, [[maybe_unused]] const Value &y) {      \
     return built;                                                             \
   },                                                                          \
   []([[maybe_unused]] T x, [[maybe_unused]] T y) {                            \
     return static_cast<T>(computed);                                          \
   }}
#define SAME(expression) OP(expression, expression)
#define STD(call) OP(call, std::call)

template <typename T>
class IntegerOps : public testing::Test {};
using Integers = testing::Types<int8_t, uint8_t, uint16_t, int32_t, uint32_t,
                                int64_t, uint64_t>;
TYPED_TEST_SUITE(IntegerOps, Integers);

/// Holds every sum and quotient exactly, and every product modulo 2^128.
using Wide = __int128;
using Bits = unsigned __int128;

Wide floorQuotient(Wide x, Wide y) {
  return x / y - (x % y != 0 && (x < 0) != (y < 0));
}

TYPED_TEST(IntegerOps, AgreeWithCpp) {
  using T = TypeParam;
  using Unsigned = std::make_unsigned_t<T>;
  using Limits = std::numeric_limits<T>;
  constexpr int width = 8 * sizeof(T);
  // A divisor is `y ^ 2`, which is never 0 or -1.
  std::vector<T> numbers = {0,
                            1,
                            5,
                            100,
                            T(-1),
                            T(-7),
                            Limits::min(),
                            Limits::max(),
                            T(Limits::max() / 3)};
  std::vector<Binary<T>> ops = {
      OP(x + y, Wide{x} + y),
      OP(x - y, Wide{x} - y),
      OP(x * y, Bits(x) * Bits(y)),
      OP(-x, -Wide{x}),
      OP(abs(x), Wide{x} < 0 ? -Wide{x} : x),
      SAME(x / (y ^ 2)),
      SAME(x % (y ^ 2)),
      OP(floorDiv(x, y ^ 2), floorQuotient(x, y ^ 2)),
      OP(ceilDiv(x, y ^ 2), -floorQuotient(-Wide{x}, y ^ 2)),
      OP(mod(x, y ^ 2), x - floorQuotient(x, y ^ 2) * (y ^ 2)),
      OP(mulHigh(x, y), Bits(x) * Bits(y) >> width),
      STD(min(x, y)),
      STD(max(x, y)),
      OP(clamp(x, 3, 50), std::clamp<T>(x, 3, 50)),
      SAME(x & y),
      SAME(x | y),
      SAME(x ^ y),
      SAME(~x),
      SAME(!x),
      OP(x << (y & (width - 1)), Bits(x) << (y & (width - 1))),
      SAME(x >> (y & (width - 1))),
      OP(countLeadingZeros(x), std::countl_zero(Unsigned(x))),
      OP(countTrailingZeros(x), std::countr_zero(Unsigned(x))),
      OP(popCount(x), std::popcount(Unsigned(x))),
      SAME(x == y),
      SAME(x != y),
      SAME(x < y),
      SAME(x <= y),
      SAME(x > y),
      SAME(x >= y),
      OP(select((x > 1) ^ (y > 1), x, 9), (x > 1) != (y > 1) ? x : 9),
      OP(multiramp::apply(Op::Assign, {x, y}), y)};
  if constexpr (std::is_signed_v<T>)
    ops.push_back(OP(pow(x, 3), Bits(x) * Bits(x) * Bits(x)));
  checkAllPairs(ops, numbers, std::equal_to<T>());
}

template <typename T>
class FloatOps : public testing::Test {};
using Floats = testing::Types<float, double>;
TYPED_TEST_SUITE(FloatOps, Floats);

// How accurate each function is, is the subject of Unit/Math.
TYPED_TEST(FloatOps, AgreeWithCpp) {
  using T = TypeParam;
  using Limits = std::numeric_limits<T>;
  std::vector<Binary<T>> ops = {
      SAME(x + y),
      SAME(x - y),
      SAME(x * y),
      SAME(x / y),
      SAME(-x),
      OP(x % y, std::fmod(x, y)),
      SAME(x == y),
      SAME(x != y),
      SAME(x < y),
      SAME(x <= y),
      SAME(x > y),
      SAME(x >= y),
      OP(min(x, y), std::isunordered(x, y) ? NAN : std::min(x, y)),
      OP(max(x, y), std::isunordered(x, y) ? NAN : std::max(x, y)),
      OP(minNum(x, y), std::fmin(x, y)),
      OP(maxNum(x, y), std::fmax(x, y)),
      OP(clamp(x, -1, 1.25), std::clamp<T>(x, -1, 1.25)),
      OP(copySign(x, y), std::copysign(x, y)),
      OP(roundEven(x), std::nearbyint(x)),
      OP(rsqrt(x), 1 / std::sqrt(x)),
      OP(pow(x, select(y > 1, 3, -2)), std::pow(x, y > 1 ? 3 : -2)),
      OP(isNaN(x), std::isnan(x)),
      OP(isInf(x), std::isinf(x)),
      OP(isFinite(x), std::isfinite(x)),
      OP(isNormal(x), std::isnormal(x)),
      STD(abs(x)),
      STD(fma(x, y, x)),
      STD(floor(x)),
      STD(ceil(x)),
      STD(trunc(x)),
      STD(round(x)),
      STD(sqrt(x)),
      STD(cbrt(x)),
      STD(pow(x, y)),
      STD(exp(x)),
      STD(exp2(x)),
      STD(expm1(x)),
      STD(log(x)),
      STD(log2(x)),
      STD(log10(x)),
      STD(log1p(x)),
      STD(sin(x)),
      STD(cos(x)),
      STD(tan(x)),
      STD(asin(x)),
      STD(acos(x)),
      STD(atan(x)),
      STD(atan2(x, y)),
      STD(sinh(x)),
      STD(cosh(x)),
      STD(tanh(x)),
      STD(asinh(x)),
      STD(acosh(x)),
      STD(atanh(x)),
      STD(erf(x)),
      STD(erfc(x))};
  checkAllPairs<T>(
      ops,
      {0, 0.375, -0.75, 2.5, -3.5, Limits::infinity(), Limits::quiet_NaN()},
      [](T got, T wanted) {
        if (!std::isfinite(wanted))
          return got == wanted || (std::isnan(got) && std::isnan(wanted));
        return std::abs(got - wanted) <=
               8 * Limits::epsilon() * std::abs(wanted);
      });
}

/// Converts each of `numbers` to `From`, then to each of `To`, then to double.
template <typename From, typename... To>
void checkCasts(const std::vector<int64_t> &numbers) {
  Builder b("casts");
  Array in = b.input<int64_t>(1), out = b.output<double>(1);
  b.loop(in.dim(0), [&](const Value &i) {
    int column = 0;
    ((out(i * sizeof...(To) + column++) =
          cast<double>(cast<To>(cast<From>(in(i))))),
     ...);
  });
  std::vector<double> wanted;
  for (int64_t number : numbers)
    (wanted.push_back(
         static_cast<double>(static_cast<To>(static_cast<From>(number)))),
     ...);
  std::vector<double> found(wanted.size());
  Runner("cpu").call(b, {numbers, found});
  EXPECT_EQ(found, wanted) << "from " << nameOf(scalarTypeOf<From>());
}

template <typename... T>
void checkAllCasts() {
  // A float must fit the integer that it becomes.
  (checkCasts<T, T...>(std::is_floating_point_v<T>
                           ? std::vector<int64_t>{0, 1, 100}
                           : std::vector<int64_t>{0, 1, -1, 200, -40000,
                                                  INT64_MIN, 0x1'8000'8000}),
   ...);
}

TEST(Casts, AgreeWithCpp) {
  checkAllCasts<bool, int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t,
                int64_t, uint64_t, float, double>();
}

/// The value of an expression on constants.
double evaluate(const std::function<Value(Builder &)> &build) {
  Builder b("expression");
  b.result(cast<double>(build(b)));
  double value = 0;
  Runner("cpu").call(b, {}, {&value});
  return value;
}

#define EXPECT_VALUE(expression, wanted)                                       \
  EXPECT_EQ(evaluate([](Builder &b) { return expression; }), wanted)           \
      << #expression

TEST(Casts, OfTypesThatCppLacks) {
  using enum ScalarType;
  EXPECT_VALUE(b.cast(Index, -2.75), -2);
  EXPECT_VALUE(b.cast(Index, b.constant<uint8_t>(100) * 2), 200);
  EXPECT_VALUE(b.cast(Index, b.constant<int8_t>(100) * 2), -56);
  EXPECT_VALUE(b.cast(Index, b.constant<int>(1) > 0), 1);
  EXPECT_VALUE(pow(b.constant(Index, -3), 5), -243);
  EXPECT_VALUE(b.cast(U16, -b.constant(Index, 1)), 65535);
  EXPECT_VALUE(b.cast(U8, b.constant<float>(200.9)), 200);
  EXPECT_VALUE(b.cast(F16, 2049), 2048);
  EXPECT_VALUE(b.cast(BF16, b.constant(F16, 259)), 260);
  EXPECT_VALUE(b.bitcast(U16, b.constant(F16, -2.0)), 0xC000);
  EXPECT_VALUE(b.bitcast(F32, 0x3FC00000), 1.5);
  EXPECT_VALUE(b.bitcast(U32, -1), UINT32_MAX);
  EXPECT_VALUE(b.bitcast(F64, b.bitcast(Index, 2.5)), 2.5);
}

TEST(Literals, KeepTheirValue) {
  EXPECT_VALUE(b.constant<double>(0.1), 0.1);
  EXPECT_VALUE(b.constant<float>(0.1), 0.1F);
  EXPECT_VALUE(b.constant<double>(1e300), 1e300);
  EXPECT_VALUE(b.constant<double>(5e-324), 5e-324);
  EXPECT_VALUE(b.constant<float>(-INFINITY), -INFINITY);
  EXPECT_VALUE(1 / b.constant<float>(-0.0), -INFINITY);
  EXPECT_VALUE(isNaN(b.constant(ScalarType::BF16, NAN)), 1);
  EXPECT_VALUE(b.constant<int8_t>(-128), -128);
  EXPECT_VALUE(b.constant<int64_t>(INT64_MIN), -0x1p63);
  EXPECT_VALUE(b.constant<uint64_t>(UINT64_MAX) >> 32, UINT32_MAX);
  EXPECT_VALUE(b.constant<float>(INT64_MIN), -0x1p63);
  EXPECT_VALUE(b.apply(Op::Add, {1, 0.5F}), 1.5);
}

TEST(Ops, CompileOnEachTypeThatTheBuilderAllows) {
  using enum ScalarType;
  for (ScalarType type : {Bool, Index, F16}) {
    Builder b("ops");
    Array in = b.parameter(type, 1, Access::Read);
    Value x = in(0), y = in(1), condition = b.input<bool>(0)();
    size_t allowed = 0;
    for (auto op = Op{}; !nameOf(op).empty();
         op = static_cast<Op>(static_cast<int>(op) + 1))
      for (const Values &operands :
           {Values{x}, Values{x, y},
            Values{op == Op::Select ? condition : y, x, y}}) {
        Builder probe("probe");
        Values standIns;
        for (const Value &operand : operands)
          standIns.push_back(probe.scalar(*operand.getType()));
        if (probe.apply(op, standIns).getType()) {
          b.result(b.apply(op, operands));
          ++allowed;
        }
      }
    EXPECT_GE(allowed, 8U);
    for (const char *target : {"host", "vulkan", "sm_90"})
      must(JIT().compile(b.finish(), target));
  }
}

TEST(Reductions, StartFromTheIdentityOfTheirOp) {
  // No iteration contributes, so each variable must keep its value.
  auto check = [](ScalarType type, const Value &start,
                  std::initializer_list<Op> ops) {
    Builder b("identities");
    Value never = b.scalar<bool>();
    Array out = b.output<double>(1);
    int position = 0;
    for (Op op : ops) {
      Variable variable = b.variable(b.constant(type, start));
      b.parallel(5, [&](const Value &) {
        b.when(never, [&] { b.reduce(variable, op, start); });
      });
      out(position++) = cast<double>(variable == start);
    }
    std::vector<double> kept(ops.size());
    Runner("cpu").call(b, {false, kept});
    EXPECT_THAT(kept, testing::Each(1)) << nameOf(type);
  };
  using enum Op;
  for (int start : {-128, 127})
    check(ScalarType::I8, start, {Add, Sub, Mul, Min, Max, And, Or, Xor});
  for (int start : {0, 65535})
    check(ScalarType::U16, start, {Min, Max});
  for (float start : {-INFINITY, 3.0F, INFINITY})
    check(ScalarType::F32, start, {Add, Sub, Mul, Min, Max, MinNum, MaxNum});
}

} // namespace
