#include "lib/Ramp/Aliasing.h"

#include "test/Unit/Ramp/World.h"

#include "llvm/ADT/STLExtras.h"

#include <set>

using testing::ElementsAre;
using testing::IsEmpty;

namespace multiramp {
namespace {

bool areDistinct(const Lanes &lanes) {
  return std::set(lanes.begin(), lanes.end()).size() == lanes.size();
}

bool holds(const World &world, const Dimensions &chain) {
  int64_t span = 0;
  for (const Dimension &dim : chain) {
    int64_t step = std::abs(world.valueOf(dim.stride));
    if (step <= span)
      return false;
    span += step * (dim.lanes - 1);
  }
  return true;
}

TEST(Aliasing, AProofMeansDistinctLanes) {
  forAllWorlds(30, [](World &world) {
    MultiRamp ramp = world.ramp();
    bool isProved = aliasFree(ramp).verdict == AliasFreedom::Proved;
    EXPECT_TRUE(!isProved || areDistinct(world.lanesOf(ramp))) << ramp;
    return isProved;
  });
}

TEST(Aliasing, ATestThatHoldsMeansDistinctLanes) {
  forAllWorlds(3, [](World &world) {
    MultiRamp ramp = world.ramp();
    AliasFreedom freedom = aliasFree(ramp);
    bool passes = freedom.verdict == AliasFreedom::IfTestHolds &&
                  holds(world, freedom.chain);
    EXPECT_TRUE(!passes || areDistinct(world.lanesOf(ramp))) << ramp;
    return passes;
  });
}

TEST(Aliasing, ADenseArrayIsProvedInAnyOrderAndDirection) {
  forAllWorlds([](World &world) {
    Dimensions dims;
    int64_t stride = world.random.between(1, 3);
    for (int64_t lanes : world.shape()) {
      dims.push_back({world.random.percent(30) ? -stride : stride, lanes});
      stride *= lanes;
    }
    world.random.shuffle(dims);
    EXPECT_EQ(aliasFree(MultiRamp(world.polynomial(), dims)).verdict,
              AliasFreedom::Proved);
  });
}

TEST(Aliasing, Verdicts) {
  auto verdictOf = [](const Dimensions &dims) {
    return aliasFree(MultiRamp(0, dims)).verdict;
  };
  Polynomial any = Symbol::variable(0);
  Polynomial wide = Symbol::variable(1, {.min = 8});
  EXPECT_EQ(verdictOf({}), AliasFreedom::Proved);
  EXPECT_EQ(verdictOf({{0, 1}, {1, 8}}), AliasFreedom::Proved);
  EXPECT_EQ(verdictOf({{wide, 4}, {1, 8}}), AliasFreedom::Proved);
  EXPECT_EQ(verdictOf({{wide, 4}, {1, 9}}), AliasFreedom::IfTestHolds);
  EXPECT_EQ(verdictOf({{any, 4}}), AliasFreedom::IfTestHolds);
  EXPECT_EQ(verdictOf({{0, 2}}), AliasFreedom::Unproved);
  EXPECT_EQ(verdictOf({{7, 4}, {1, 8}}), AliasFreedom::Unproved);
}

TEST(Aliasing, StridesThatOverflowAreNotProved) {
  // The last lane, 4 * 2^62, wraps around to the first.
  Dimensions dims = {{INT64_MAX, 2}, {int64_t{1} << 62, 5}};
  EXPECT_NE(aliasFree(MultiRamp(0, dims)).verdict, AliasFreedom::Proved);
}

TEST(Aliasing, ASliceIsAPartitionWhoseKeptLanesAreDistinct) {
  forAllWorlds([](World &world) {
    MultiRamp ramp = world.ramp();
    auto [kept, leftOut] = aliasFreeSlice(ramp);
    EXPECT_TRUE(llvm::is_sorted(kept) && llvm::is_sorted(leftOut));
    Shape all = kept;
    all.append(leftOut);
    EXPECT_THAT(all, testing::UnorderedElementsAreArray(
                         world.permutation(ramp.dims().size())));

    std::vector<std::optional<int64_t>> fixed(ramp.dims().size());
    for (int64_t dim : leftOut)
      fixed[dim] = 0;
    EXPECT_TRUE(areDistinct(world.lanesOf(*ramp.slice(fixed)))) << ramp;
    if (aliasFree(ramp).verdict == AliasFreedom::Proved)
      EXPECT_THAT(leftOut, IsEmpty()) << ramp;
  });
}

TEST(Aliasing, ASlicePrefersInnerDimensions) {
  auto [kept, leftOut] =
      aliasFreeSlice(MultiRamp(0, {{100, 2}, {1, 4}, {0, 3}, {1, 8}}));
  EXPECT_THAT(kept, ElementsAre(0, 3));
  EXPECT_THAT(leftOut, ElementsAre(1, 2));
}

TEST(Aliasing, ASliceFollowsAGivenOrderAndASecondProof) {
  MultiRamp ramp(0, {{100, 2}, {1, 4}, {0, 3}, {1, 8}});
  AliasFreeSlice slice = aliasFreeSlice(ramp, {1, 3, 0});
  EXPECT_THAT(slice.kept, ElementsAre(0, 1));
  EXPECT_THAT(slice.leftOut, ElementsAre(3));

  slice = aliasFreeSlice(ramp, {3, 1, 2}, [](llvm::ArrayRef<int64_t> dims) {
    return dims.equals({1, 3});
  });
  EXPECT_THAT(slice.kept, ElementsAre(1, 3));
  EXPECT_THAT(slice.leftOut, ElementsAre(2));
}

} // namespace
} // namespace multiramp
