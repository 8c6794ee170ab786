// Composition, and the distributions that rest on it.

#include "lib/Ramp/Distribution.h"
#include "test/Unit/Ramp/World.h"

#include "llvm/ADT/STLExtras.h"

using llvm::FailureOr;

namespace multiramp {
namespace {

const Polynomial x = Symbol::variable(0);
const Polynomial pitch = Symbol::variable(1);

void expectReadsAt(World &world, const MultiRamp &composed,
                   const MultiRamp &ramp, const MultiRamp &positions) {
  Lanes lanes = world.lanesOf(ramp);
  EXPECT_EQ(world.lanesOf(composed),
            mapped(world.lanesOf(positions),
                   [&](int64_t position) { return lanes.at(position); }))
      << ramp << " at " << positions;
}

TEST(Compose, ReadsTheLanesAtAnyPositions) {
  forAllWorlds(10, [](World &world) {
    MultiRamp ramp = world.ramp();
    Dimensions digits;
    for (int rank = world.random.oneOf({1, 2, 3}); rank > 0; --rank)
      digits.push_back({world.random.oneOf({-1, 0, 1, 1, 2, 3, 4, 5, 6, 8}),
                        world.random.oneOf({1, 2, 2, 3, 4})});
    MultiRamp positions(world.random.oneOf({-1, 0, 0, 0, 1, 2, 3}), digits);
    FailureOr<MultiRamp> composed = ramp.compose(positions);
    if (failed(composed))
      return false;
    expectReadsAt(world, *composed, ramp, positions);
    return true;
  });
}

TEST(Compose, SucceedsForAnyDealingOfPowersOfTwo) {
  forAllWorlds([](World &world) {
    MultiRamp ramp = world.ramp({world.random.oneOf({1, 2, 8}), 4, 8});
    Dimensions digits = {{0, 3}};
    for (int64_t step = 1; step < ramp.lanes(); step *= digits.back().lanes)
      digits.push_back({step, std::min<int64_t>(world.random.oneOf({2, 4, 16}),
                                                ramp.lanes() / step)});
    MultiRamp positions =
        MultiRamp(0, digits).reorder(world.permutation(digits.size()));
    FailureOr<MultiRamp> composed = ramp.compose(positions);
    ASSERT_TRUE(succeeded(composed)) << ramp << " at " << positions;
    expectReadsAt(world, *composed, ramp, positions);
  });
}

TEST(Compose, FailsWhereCutsDoNotNest) {
  MultiRamp rows(x, {{pitch, 2}, {1, 3}});
  EXPECT_TRUE(failed(rows.compose(MultiRamp(0, {{2, 3}}))));
  EXPECT_TRUE(failed(rows.compose(MultiRamp(0, {{1, 7}}))));
  EXPECT_TRUE(failed(rows.compose(MultiRamp(x, {{1, 2}}))));
  // Without a cut, any positions will do.
  MultiRamp dense(x, {{3, 2}, {1, 3}});
  EXPECT_EQ(*dense.compose(MultiRamp(0, {{2, 3}})), MultiRamp(x, {{2, 3}}));
}

TEST(Distribution, GivesEachItemAnOffsetAndASmallRamp) {
  // NVIDIA's 16x8 sums, in a matrix with a run-time pitch.
  auto sums = Distribution::fromPairs({8, 8, 4, 2, 2, 64, 2, 1}, 32);
  FailureOr<Distribution> read = sums.read(MultiRamp(x, {{pitch, 16}, {1, 8}}));
  ASSERT_TRUE(succeeded(read));
  EXPECT_EQ(read->items, MultiRamp(0, {{pitch, 8}, {2, 4}}));
  EXPECT_EQ(read->registers, MultiRamp(0, {{pitch * 8, 2}, {1, 2}}));
}

TEST(Distribution, CountsBankPasses) {
  EXPECT_EQ(countBankPasses(MultiRamp(0, {{1, 32}}), 4, 4), 1);
  EXPECT_EQ(countBankPasses(MultiRamp(0, {{0, 32}}), 4, 4), 1);
  EXPECT_EQ(countBankPasses(MultiRamp(0, {{1, 32}}), 1, 1), 1);
  EXPECT_EQ(countBankPasses(MultiRamp(0, {{4, 32}}), 4, 16), 4);
  // A column, without and with padding.
  EXPECT_EQ(countBankPasses(MultiRamp(0, {{32, 32}}), 4, 4), 32);
  EXPECT_EQ(countBankPasses(MultiRamp(0, {{33, 32}}), 4, 4), 1);
  // Eight rows of 16 bytes, from rows of 64 bytes and of 80.
  EXPECT_EQ(countBankPasses(MultiRamp(0, {{32, 8}}), 2, 16), 4);
  EXPECT_EQ(countBankPasses(MultiRamp(0, {{40, 8}}), 2, 16), 1);
}

} // namespace
} // namespace multiramp
