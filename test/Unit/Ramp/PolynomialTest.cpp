// Intervals, residues and polynomials.

#include "test/Unit/Ramp/World.h"

#include "llvm/Support/CheckedArithmetic.h"

namespace multiramp {
namespace {

/// Small, or near a power of two, or near a limit.
int64_t anyInteger(fuzz::Random &random) {
  int64_t nearby = random.between(-3, 3);
  int64_t power = int64_t{1} << random.oneOf({2, 5, 31, 32, 61, 62});
  return random.oneOf<int64_t>({nearby, nearby * 7, power + nearby,
                                nearby - power, INT64_MAX - std::abs(nearby),
                                INT64_MIN + std::abs(nearby)});
}

TEST(Interval, HoldsEverySumProductAndQuotientThatFits) {
  forAllWorlds([](World &world) {
    auto around = [&](int64_t value) {
      return Interval{std::min(value, anyInteger(world.random)),
                      std::max(value, anyInteger(world.random))};
    };
    for (int trial = 0; trial < 20; ++trial) {
      int64_t x = anyInteger(world.random);
      int64_t y = anyInteger(world.random);
      Interval a = around(x);
      Interval b = around(y);
      if (std::optional<int64_t> sum = llvm::checkedAdd(x, y))
        EXPECT_TRUE(isIn(*sum, a + b)) << x << " + " << y;
      if (std::optional<int64_t> product = llvm::checkedMul(x, y))
        EXPECT_TRUE(isIn(*product, a * b)) << x << " * " << y;
      int64_t divisor = world.divisor();
      EXPECT_TRUE(isIn(floorDivide(x, divisor), a.floorDiv(divisor)));
      EXPECT_TRUE(isIn(std::min(x, y), minOf(a, b)));
      EXPECT_TRUE(isIn(std::max(x, y), maxOf(a, b)));
      EXPECT_TRUE(a.hull(b).contains(a) && a.hull(b).contains(b));
      EXPECT_EQ(isIn(x, a.intersect(b)), isIn(x, b));
    }
  });
}

TEST(Interval, IsTightOnSmallNumbers) {
  EXPECT_EQ((Interval{-2, 3} + Interval{1, 1}), (Interval{-1, 4}));
  EXPECT_EQ((Interval{-2, 3} * Interval{-5, 4}), (Interval{-15, 12}));
  EXPECT_EQ((Interval{-5, 5}.floorDiv(4)), (Interval{-2, 1}));
  EXPECT_EQ(Interval() * Interval::exactly(0), Interval::exactly(0));
  EXPECT_EQ(Interval::ofSignedBits(1), (Interval{-1, 0}));
  EXPECT_EQ(Interval::ofSignedBits(64), Interval());
}

TEST(Residue, HoldsEverySumAndProductThatFits) {
  forAllWorlds([](World &world) {
    auto around = [&](int64_t value) {
      int64_t modulus = std::max<int64_t>(anyInteger(world.random), 0);
      return Residue{modulus,
                     modulus == 0 ? value : floorModulo(value, modulus)};
    };
    for (int trial = 0; trial < 20; ++trial) {
      int64_t x = anyInteger(world.random);
      int64_t y = anyInteger(world.random);
      Residue a = around(x);
      Residue b = around(y);
      if (std::optional<int64_t> sum = llvm::checkedAdd(x, y))
        EXPECT_TRUE(isIn(*sum, a + b)) << x << " + " << y;
      if (std::optional<int64_t> product = llvm::checkedMul(x, y))
        EXPECT_TRUE(isIn(*product, a * b)) << x << " * " << y;
      int64_t divisor = world.divisor();
      Residue reduced = a.modulo(divisor);
      EXPECT_TRUE(isIn(x, reduced));
      EXPECT_EQ(divisor % reduced.modulus, 0);
    }
  });
}

TEST(Residue, IsTightOnSmallNumbers) {
  EXPECT_EQ((Residue{8, 3} + Residue{12, 2}), (Residue{4, 1}));
  EXPECT_EQ((Residue{4, 1} * Residue::exactly(-3)), (Residue{12, 9}));
  EXPECT_EQ(Residue::exactly(-1).modulo(4), (Residue{4, 3}));
}

TEST(Polynomial, ComputesWhatIntegersDo) {
  forAllWorlds([](World &world) {
    Polynomial a = world.polynomial(3);
    Polynomial b = world.polynomial(1);
    int64_t x = world.valueOf(a);
    int64_t y = world.valueOf(b);
    int64_t divisor = world.divisor();
    EXPECT_EQ(world.valueOf(a + b), x + y);
    EXPECT_EQ(world.valueOf(a - b), x - y);
    EXPECT_EQ(world.valueOf(b * b * a.mod(5)), y * y * floorModulo(x, 5));
    EXPECT_EQ(world.valueOf(a.floorDiv(divisor)), floorDivide(x, divisor)) << a;
    EXPECT_EQ(world.valueOf(a.mod(divisor)), floorModulo(x, divisor)) << a;
  });
}

TEST(Polynomial, FactsAreTrue) {
  forAllWorlds([](World &world) {
    for (int depth : {1, 2, 3}) {
      Polynomial a = world.polynomial(depth);
      Polynomial quotient = a.floorDiv(world.divisor());
      Polynomial remainder = a.mod(world.divisor());
      for (const Polynomial &p : {a, quotient, remainder + world.variable()}) {
        EXPECT_TRUE(isIn(world.valueOf(p), p.range())) << p;
        EXPECT_TRUE(isIn(world.valueOf(p), p.residue())) << p;
      }
    }
  });
}

TEST(Polynomial, RingLawsHoldByComparison) {
  forAllWorlds([](World &world) {
    Polynomial a = world.polynomial();
    Polynomial b = world.polynomial(1);
    Polynomial c = world.polynomial(1);
    EXPECT_EQ(a + b, b + a);
    EXPECT_EQ(a * b, b * a);
    EXPECT_EQ((a + b) + c, a + (b + c));
    EXPECT_EQ((a * b) * c, a * (b * c));
    EXPECT_EQ(a * (b + c), a * b + a * c);
    EXPECT_EQ((a + b) - b, a);
    EXPECT_EQ(a * 1, a);
    EXPECT_EQ((a * 0).asConstant(), 0);
    EXPECT_EQ(a.compare(b) < 0, b.compare(a) > 0);
    EXPECT_EQ(a.compare(b) == 0, a == b);
  });
}

const Symbol kX = Symbol::variable(0);
const Symbol kY = Symbol::variable(1);
const Polynomial x = kX;
const Polynomial y = kY;

TEST(Polynomial, EqualQuotientsCompareEqual) {
  EXPECT_EQ((x * 4 + 3).floorDiv(4), x);
  EXPECT_EQ((x * 2 + 1).floorDiv(4), x.floorDiv(2));
  EXPECT_EQ((x + y * 8 + 9).floorDiv(4), (x + 1).floorDiv(4) + y * 2 + 2);
  EXPECT_EQ(x.floorDiv(3) * 3 + x.mod(3), x);
  EXPECT_EQ((x * 6 + 5).mod(3), 2);
  EXPECT_EQ(x.floorDiv(1), x);
  EXPECT_EQ(x.mod(4).range(), (Interval{0, 3}));
  EXPECT_EQ(x.mod(4).floorDiv(4), 0);
}

TEST(Polynomial, SubstitutionCommutesWithEvaluation) {
  forAllWorlds([](World &world) {
    Polynomial a = world.polynomial(3);
    auto evaluate = [&](const Symbol &v) { return world.values[v.id()]; };
    EXPECT_EQ(a.substitute(evaluate).asConstant(), world.valueOf(a)) << a;
    Polynomial same = a.substitute([](const Symbol &v) { return v; });
    EXPECT_EQ(world.valueOf(same), world.valueOf(a));
  });
}

TEST(Polynomial, CoefficientIsTheSlope) {
  forAllWorlds(50, [](World &world) {
    Polynomial a = world.polynomial();
    Symbol variable = world.variables[0];
    auto isIt = [&](const Symbol &symbol) { return symbol == variable; };
    llvm::FailureOr<Polynomial> slope = a.coefficientOf(variable);
    if (failed(slope)) {
      EXPECT_TRUE(a.mentions(isIt));
      return false;
    }
    EXPECT_FALSE(slope->mentions(isIt));
    EXPECT_FALSE((a - *slope * variable).mentions(isIt));
    int64_t before = world.valueOf(a);
    world.values[0] += 5;
    EXPECT_EQ(world.valueOf(a) - before, 5 * world.valueOf(*slope));
    return true;
  });
  EXPECT_TRUE(failed((x * x).coefficientOf(kX)));
  EXPECT_TRUE(failed(x.floorDiv(2).coefficientOf(kX)));
}

TEST(Polynomial, OverflowGivesAValueOfWhichNothingIsKnown) {
  Polynomial huge = x * INT64_MAX;
  ASSERT_TRUE(huge.isValid());
  for (const Polynomial &bad : {huge + x, huge * 2, Polynomial(INT64_MAX) + 1,
                                Polynomial(INT64_MIN), x.floorDiv(0)}) {
    for (const Polynomial &spread :
         {bad, bad * 0, x - bad, bad.floorDiv(2), bad.mod(2)}) {
      EXPECT_FALSE(spread.isValid());
      EXPECT_FALSE(spread == bad);
      EXPECT_EQ(spread.asConstant(), std::nullopt);
      EXPECT_EQ(spread.range(), Interval());
      EXPECT_EQ(spread.residue(), Residue());
    }
  }
}

TEST(Polynomial, GrowthIsBounded) {
  Polynomial product = x + y;
  Polynomial quotient = x;
  for (int round = 0; round < 200; ++round) {
    product = product * (product + 1);
    quotient = (quotient + quotient.floorDiv(3) + y).floorDiv(2);
  }
  EXPECT_FALSE(product.isValid());
  EXPECT_FALSE(quotient.isValid());
}

} // namespace
} // namespace multiramp
