// Arithmetic on ramps, and what they say of themselves.

#include "test/Unit/Ramp/World.h"

#include "llvm/ADT/STLExtras.h"

using llvm::FailureOr;

namespace multiramp {
namespace {

const Polynomial x = Symbol::variable(0);
const Polynomial s = Symbol::variable(1);

/// Unlike a FailureOr, this can be compared with another.
std::optional<MultiRamp> outcome(FailureOr<MultiRamp> ramp) { return ramp; }

TEST(MultiRamp, DescribesItsLanes) {
  forAllWorlds([](World &world) {
    MultiRamp ramp = world.ramp();
    Lanes lanes = world.lanesOf(ramp);
    ASSERT_EQ(ramp.lanes(), std::ssize(lanes));
    for (auto [position, lane] : llvm::enumerate(lanes)) {
      EXPECT_EQ(world.valueOf(ramp.lane(position)), lane);
      EXPECT_TRUE(isIn(lane, ramp.range())) << ramp;
    }
    if (ramp.isUniform())
      EXPECT_THAT(lanes, testing::Each(lanes[0]));
    if (auto offsets = ramp.constantOffsets(); succeeded(offsets))
      EXPECT_EQ(mapped({offsets->begin(), offsets->end()},
                       [&](int64_t offset) { return lanes[0] + offset; }),
                lanes);
  });
}

TEST(MultiRamp, SimplifiedIsCanonical) {
  forAllWorlds([](World &world) {
    MultiRamp ramp = world.ramp();
    MultiRamp simple = ramp.simplified();
    EXPECT_EQ(world.lanesOf(simple), world.lanesOf(ramp));
    EXPECT_EQ(simple.simplified().dims(), simple.dims());
    EXPECT_THAT(simple.shape(), testing::Each(testing::Gt(1)));
  });
}

TEST(MultiRamp, EqualityIsThatOfTheLanes) {
  forAllWorlds(10, [](World &world) {
    MultiRamp a = world.constantRamp(world.shape());
    MultiRamp b(a.base(),
                world.constantRamp(world.shapeWithLanes(a.lanes())).dims());
    EXPECT_EQ(a == b, world.lanesOf(a) == world.lanesOf(b))
        << a << " and " << b;
    return a == b;
  });
  EXPECT_EQ(MultiRamp(x, {{s * 4, 2}, {7, 1}, {s, 4}}), MultiRamp(x, {{s, 8}}));
  EXPECT_NE(MultiRamp(x, {{0, 2}}), MultiRamp(x));
  EXPECT_EQ(MultiRamp(x, {{5, 1}}), MultiRamp(x));
}

TEST(MultiRamp, FromLanesFindsEveryRampAndNothingElse) {
  forAllWorlds([](World &world) {
    MultiRamp ramp = world.constantRamp(world.shape());
    Lanes lanes = world.lanesOf(ramp);
    EXPECT_EQ(MultiRamp::fromLanes(lanes), ramp);
    lanes[world.random.between(0, ramp.lanes() - 1)] += 1;
    if (FailureOr<MultiRamp> other = MultiRamp::fromLanes(lanes);
        succeeded(other))
      EXPECT_EQ(world.lanesOf(*other), lanes);
  });
  EXPECT_TRUE(failed(MultiRamp::fromLanes({})));
  EXPECT_TRUE(failed(MultiRamp::fromLanes({0, 1, 3})));
}

TEST(MultiRamp, Mul) {
  forAllWorlds([](World &world) {
    MultiRamp ramp = world.ramp();
    Polynomial factor = world.polynomial(1);
    FailureOr<MultiRamp> product = ramp.mul(factor);
    ASSERT_TRUE(succeeded(product));
    EXPECT_EQ(product->shape(), ramp.shape());
    EXPECT_EQ(world.lanesOf(*product),
              mapped(world.lanesOf(ramp), [&](int64_t lane) {
                return lane * world.valueOf(factor);
              }));
  });
}

TEST(MultiRamp, Add) {
  forAllWorlds(70, [](World &world) {
    MultiRamp a = world.ramp();
    MultiRamp b = world.ramp(world.shapeWithLanes(a.lanes()));
    FailureOr<MultiRamp> sum = a.add(b);
    EXPECT_EQ(outcome(sum), outcome(b.add(a)));
    if (failed(sum)) {
      EXPECT_TRUE(failed(commonRefinement(a.shape(), b.shape())));
      return false;
    }
    Lanes expected = world.lanesOf(a);
    for (auto [lane, addend] : llvm::zip_equal(expected, world.lanesOf(b)))
      lane += addend;
    EXPECT_EQ(world.lanesOf(*sum), expected) << a << " plus " << b;
    return true;
  });
}

TEST(MultiRamp, AddRefinesBothShapes) {
  FailureOr<MultiRamp> sum =
      MultiRamp(0, {{8, 4}, {1, 4}}).add(MultiRamp(0, {{s, 8}, {0, 2}}));
  ASSERT_TRUE(succeeded(sum));
  EXPECT_EQ(
      *sum,
      MultiRamp(0, {{s * 4 + 16, 2}, {s * 2 + 8, 2}, {s + 2, 2}, {1, 2}}));
  EXPECT_TRUE(failed(
      MultiRamp(0, {{10, 2}, {1, 3}}).add(MultiRamp(0, {{10, 3}, {1, 2}}))));
  EXPECT_TRUE(failed(MultiRamp(0, {{1, 4}}).add(MultiRamp(0, {{1, 8}}))));
}

TEST(MultiRamp, AScalarGoesToEveryLane) {
  EXPECT_EQ(MultiRamp(x).add(MultiRamp(1, {{s, 3}})),
            MultiRamp(x + 1, {{s, 3}}));
  EXPECT_EQ(MultiRamp(x).add(MultiRamp(s)), MultiRamp(x + s));
  EXPECT_EQ(MultiRamp(x).floorDiv(3), MultiRamp(x.floorDiv(3)));
  EXPECT_EQ(MultiRamp(x).mod(3), MultiRamp(x.mod(3)));
}

TEST(MultiRamp, LinearLaws) {
  forAllWorlds([](World &world) {
    Shape shape = world.shape();
    MultiRamp a = world.ramp(shape);
    MultiRamp b = world.ramp(shape);
    MultiRamp c = world.ramp(shape);
    Polynomial factor = world.polynomial(1);
    EXPECT_EQ(outcome(a.add(b)->add(c)), outcome(a.add(*b.add(c))));
    EXPECT_EQ(outcome(a.add(b)->mul(factor)),
              outcome(a.mul(factor)->add(*b.mul(factor))));
    EXPECT_EQ(a.add(*a.mul(-1)), MultiRamp::splat(0, shape));
  });
}

TEST(MultiRamp, FloorDivAndMod) {
  forAllWorlds(35, [](World &world) {
    MultiRamp ramp = world.ramp();
    int64_t divisor = world.divisor();
    Lanes lanes = world.lanesOf(ramp);
    FailureOr<MultiRamp> quotient = ramp.floorDiv(divisor);
    FailureOr<MultiRamp> rest = ramp.mod(divisor);
    if (succeeded(quotient))
      EXPECT_EQ(
          world.lanesOf(*quotient),
          mapped(lanes,
                 [&](int64_t lane) { return floorDivide(lane, divisor); }))
          << ramp << " over " << divisor;
    if (succeeded(rest))
      EXPECT_EQ(
          world.lanesOf(*rest),
          mapped(lanes,
                 [&](int64_t lane) { return floorModulo(lane, divisor); }))
          << ramp << " modulo " << divisor;
    return succeeded(quotient) && succeeded(rest) && divisor > 1;
  });
}

TEST(MultiRamp, DivisionOfConstantsFailsOnlyIfTheLanesAreNoRamp) {
  forAllWorlds([](World &world) {
    MultiRamp ramp = world.constantRamp(world.shape());
    int64_t divisor = world.divisor();
    Lanes lanes = world.lanesOf(ramp);
    Lanes quotients =
        mapped(lanes, [&](int64_t lane) { return floorDivide(lane, divisor); });
    Lanes rests =
        mapped(lanes, [&](int64_t lane) { return floorModulo(lane, divisor); });
    EXPECT_EQ(outcome(ramp.floorDiv(divisor)),
              outcome(MultiRamp::fromLanes(quotients)))
        << ramp << " over " << divisor;
    EXPECT_EQ(outcome(ramp.mod(divisor)), outcome(MultiRamp::fromLanes(rests)))
        << ramp << " modulo " << divisor;
  });
}

TEST(MultiRamp, DivisionUndoesMultiplication) {
  forAllWorlds([](World &world) {
    MultiRamp ramp = world.ramp();
    int64_t factor = world.divisor();
    MultiRamp scaled = *ramp.mul(factor)->add(MultiRamp(factor - 1));
    FailureOr<MultiRamp> quotient = scaled.floorDiv(factor);
    FailureOr<MultiRamp> rest = scaled.mod(factor);
    ASSERT_TRUE(succeeded(quotient) && succeeded(rest)) << scaled;
    EXPECT_EQ(world.lanesOf(*quotient), world.lanesOf(ramp));
    EXPECT_THAT(world.lanesOf(*rest), testing::Each(factor - 1));
  });
}

TEST(MultiRamp, DivisionSplitsADimensionIfItKnowsTheResidue) {
  FailureOr<MultiRamp> half = MultiRamp(x * 2, {{1, 8}}).floorDiv(2);
  ASSERT_TRUE(succeeded(half));
  EXPECT_EQ(half->base(), x);
  EXPECT_EQ(half->dims(), llvm::ArrayRef(Dimensions{{1, 4}, {0, 2}}));
  EXPECT_EQ(MultiRamp(x * 3, {{1, 12}}).mod(3), MultiRamp(0, {{0, 4}, {1, 3}}));
  EXPECT_TRUE(failed(MultiRamp(x, {{1, 8}}).floorDiv(2)));
  EXPECT_TRUE(failed(MultiRamp(x, {{1, 8}}).mod(2)));
  for (int64_t divisor : {0, -2})
    EXPECT_TRUE(failed(MultiRamp(0, {{2, 8}}).floorDiv(divisor)));
}

TEST(MultiRamp, OverflowFails) {
  MultiRamp huge(INT64_MAX, {{INT64_MAX, 3}, {1, 2}});
  EXPECT_TRUE(failed(huge.mul(2)));
  EXPECT_TRUE(failed(huge.add(MultiRamp(1))));
  EXPECT_TRUE(failed(MultiRamp(0, huge.dims()).add(MultiRamp(0, huge.dims()))));
  EXPECT_TRUE(failed(huge.constantOffsets()));
  EXPECT_TRUE(failed(huge.slice({1, std::nullopt})));
  EXPECT_TRUE(failed(huge.flatten()));
  EXPECT_TRUE(failed(MultiRamp(0, {{INT64_MAX, 4}}).reshape({2, 2})));
  EXPECT_TRUE(failed(MultiRamp::fromLanes({-INT64_MAX, INT64_MAX})));
  EXPECT_EQ(huge.range().max, INT64_MAX);
}

} // namespace
} // namespace multiramp
