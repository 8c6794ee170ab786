#include "test/Unit/Ramp/World.h"

#include "llvm/ADT/STLExtras.h"

using llvm::FailureOr;

namespace multiramp {
namespace {

/// Half of them have a table.
LaneIndex anyIndex(World &world, llvm::ArrayRef<int64_t> shape) {
  MultiRamp ramp = world.ramp(shape);
  if (world.random.percent(50))
    return LaneIndex(ramp);
  Lanes offsets(ramp.lanes());
  for (int64_t &offset : offsets)
    offset = world.random.between(-2, 5);
  FailureOr<LaneIndex> index = LaneIndex::get(ramp, offsets);
  EXPECT_TRUE(succeeded(index)) << ramp;
  Lanes lanes = world.lanesOf(ramp);
  for (auto [lane, offset] : llvm::zip(lanes, offsets))
    lane += offset;
  EXPECT_EQ(world.lanesOf(index.value_or(LaneIndex(ramp))), lanes);
  return index.value_or(LaneIndex(ramp));
}

/// Whether there is a result. It must then be `expected`, and know it.
bool agrees(World &world, const FailureOr<LaneIndex> &result,
            const Lanes &expected) {
  if (failed(result))
    return false;
  EXPECT_EQ(world.lanesOf(*result), expected) << result->ramp();
  EXPECT_EQ(result->lanes(), std::ssize(expected));
  for (auto [position, lane] : llvm::enumerate(expected)) {
    EXPECT_EQ(world.valueOf(result->lane(position)), lane);
    EXPECT_TRUE(isIn(lane, result->range()));
    EXPECT_TRUE(!result->isUniform() || lane == expected[0]);
  }
  return true;
}

TEST(LaneIndex, Add) {
  forAllWorlds(90, [](World &world) {
    LaneIndex a = anyIndex(world, world.shape());
    LaneIndex b = anyIndex(world, world.random.percent(20)
                                      ? Shape()
                                      : world.shapeWithLanes(a.lanes()));
    Lanes sums = world.lanesOf(a);
    Lanes addends = world.lanesOf(b);
    for (auto [position, sum] : llvm::enumerate(sums))
      sum += addends[position % addends.size()];
    return agrees(world, a.add(b), sums) && agrees(world, b.add(a), sums);
  });
}

TEST(LaneIndex, Mul) {
  forAllWorlds(60, [](World &world) {
    LaneIndex index = anyIndex(world, world.shape());
    Polynomial factor = world.polynomial(0);
    return agrees(world, index.mul(factor),
                  mapped(world.lanesOf(index), [&](int64_t lane) {
                    return lane * world.valueOf(factor);
                  }));
  });
}

TEST(LaneIndex, FloorDivAndMod) {
  forAllWorlds(50, [](World &world) {
    LaneIndex index = anyIndex(world, world.shape());
    int64_t divisor = world.divisor();
    Lanes lanes = world.lanesOf(index);
    bool divides =
        agrees(world, index.floorDiv(divisor), mapped(lanes, [&](int64_t lane) {
                 return floorDivide(lane, divisor);
               }));
    return agrees(world, index.mod(divisor),
                  mapped(lanes,
                         [&](int64_t lane) {
                           return floorModulo(lane, divisor);
                         })) &&
           divides;
  });
}

TEST(LaneIndex, Transpose) {
  forAllWorlds(90, [](World &world) {
    LaneIndex index = anyIndex(world, world.shape());
    Shape shape = world.shapeWithLanes(index.lanes());
    Shape order = world.permutation(shape.size());
    return agrees(world, index.transpose(shape, order),
                  transposed(world.lanesOf(index), shape, order));
  });
}

TEST(LaneIndex, Broadcast) {
  forAllWorlds(90, [](World &world) {
    Shape to = world.shape();
    Shape padded = to;
    int64_t added = world.random.between(0, std::ssize(to));
    for (auto [k, size] : llvm::enumerate(padded))
      if (std::cmp_less(k, added) || world.random.percent(30))
        size = 1;
    auto from = llvm::ArrayRef(padded).drop_front(added);
    LaneIndex index = anyIndex(world, world.shapeWithLanes(countLanes(from)));
    return agrees(world, index.broadcast(from, to),
                  pick(world.lanesOf(index), shuffleToBroadcast(padded, to)));
  });
}

TEST(LaneIndex, HasATableOnlyIfARampWillNotDo) {
  Polynomial x = Symbol::variable(0);
  FailureOr<LaneIndex> half =
      LaneIndex(MultiRamp(x * 2 + 1, {{1, 4}})).floorDiv(2);
  ASSERT_TRUE(succeeded(half));
  for (auto [position, offset] : llvm::enumerate(Lanes{0, 1, 1, 2}))
    EXPECT_EQ(half->lane(position), x + offset);

  FailureOr<LaneIndex> table = LaneIndex::get(MultiRamp(x), {0, 1, 3});
  EXPECT_FALSE(table->isRamp());
  FailureOr<LaneIndex> sum =
      table->add(*LaneIndex::get(MultiRamp(), {0, 1, 1}));
  EXPECT_TRUE(sum->isRamp());
  EXPECT_EQ(sum->ramp(), MultiRamp(x, {{2, 3}}));
}

TEST(LaneIndex, OverflowFails) {
  FailureOr<LaneIndex> huge = LaneIndex::get(MultiRamp(), {0, 1, INT64_MAX});
  ASSERT_TRUE(succeeded(huge));
  EXPECT_TRUE(failed(huge->mul(2)));
  EXPECT_TRUE(failed(huge->add(*huge)));
  EXPECT_TRUE(failed(LaneIndex::get(MultiRamp(0, {{1, 3}}), huge->offsets())));
}

} // namespace
} // namespace multiramp
