// Shapes, shuffles, and the operations that move a ramp's lanes.

#include "test/Unit/Ramp/World.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>
#include <set>

using llvm::FailureOr;
using testing::ElementsAre;

namespace multiramp {
namespace {

Lanes numbered(llvm::ArrayRef<int64_t> shape) {
  Lanes lanes(countLanes(shape));
  std::iota(lanes.begin(), lanes.end(), 0);
  return lanes;
}

/// The lane counts at which some dimension of `shape` ends.
std::set<int64_t> cutsOf(llvm::ArrayRef<int64_t> shape) {
  std::set<int64_t> cuts = {1};
  for (size_t k = 0; k < shape.size(); ++k)
    cuts.insert(countLanes(shape.drop_front(k)));
  return cuts;
}

TEST(Shape, ARefinementHasTheCutsOfBoth) {
  forAllWorlds(70, [](World &world) {
    Shape a = world.shape();
    Shape b = world.shapeWithLanes(countLanes(a));
    std::set<int64_t> cuts = cutsOf(a);
    cuts.merge(cutsOf(b));
    auto doesNotDivide = [](int64_t x, int64_t y) { return y % x != 0; };
    bool exists = std::ranges::adjacent_find(cuts, doesNotDivide) == cuts.end();
    FailureOr<Shape> common = commonRefinement(a, b);
    EXPECT_EQ(succeeded(common), exists);
    if (failed(common))
      return false;
    EXPECT_EQ(cutsOf(*common), cuts);
    EXPECT_EQ(common->size() + 1, cuts.size());
    return true;
  });
  EXPECT_THAT(*commonRefinement({4, 4}, {8, 2}), ElementsAre(4, 2, 2));
  EXPECT_TRUE(failed(commonRefinement({2, 3}, {3, 2})));
  EXPECT_TRUE(failed(commonRefinement({2}, {4})));
}

TEST(Shape, ShufflesReorderAndRestore) {
  forAllWorlds([](World &world) {
    Shape shape = world.shape();
    Shape order = world.permutation(shape.size());
    Lanes lanes = numbered(shape);
    Lanes reordered = pick(lanes, shuffleToReorder(shape, order));
    EXPECT_EQ(reordered, transposed(lanes, shape, order));
    EXPECT_EQ(pick(reordered, shuffleToRestore(shape, order)), lanes);
  });
  EXPECT_THAT(shuffleToReorder({2, 3}, {1, 0}), ElementsAre(0, 3, 1, 4, 2, 5));
}

TEST(Shape, ShuffleBroadcasts) {
  forAllWorlds([](World &world) {
    Shape to = world.shape();
    Shape from = to;
    for (int64_t &size : from)
      size = world.random.percent(40) ? 1 : size;
    std::vector<Shape> sources = coordinatesOf(from);
    for (auto [coordinate, index] :
         llvm::zip_equal(coordinatesOf(to), shuffleToBroadcast(from, to)))
      for (size_t k = 0; k < to.size(); ++k)
        EXPECT_EQ(sources.at(index)[k], coordinate[k] % from[k]);
  });
}

TEST(MultiRamp, Reorder) {
  forAllWorlds([](World &world) {
    MultiRamp ramp = world.ramp();
    Shape order = world.permutation(ramp.dims().size());
    MultiRamp reordered = ramp.reorder(order);
    EXPECT_EQ(world.lanesOf(reordered),
              transposed(world.lanesOf(ramp), ramp.shape(), order));
    EXPECT_EQ(reordered.reorder(inversePermutation(order)).dims(), ramp.dims());
  });
}

TEST(MultiRamp, Slice) {
  forAllWorlds([](World &world) {
    MultiRamp ramp = world.ramp();
    std::vector<std::optional<int64_t>> fixed;
    for (int64_t size : ramp.shape())
      fixed.push_back(world.random.percent(50)
                          ? std::optional(world.random.between(0, size - 1))
                          : std::nullopt);
    Lanes lanes = world.lanesOf(ramp);
    Lanes expected;
    auto matches = [](int64_t c, auto wanted) {
      return wanted.value_or(c) == c;
    };
    for (auto [coordinate, lane] :
         llvm::zip(coordinatesOf(ramp.shape()), lanes))
      if (llvm::equal(coordinate, fixed, matches))
        expected.push_back(lane);
    EXPECT_EQ(world.lanesOf(*ramp.slice(fixed)), expected);
    EXPECT_EQ(pick(lanes, shuffleToSlice(ramp.shape(), fixed)), expected);
  });
  MultiRamp four(0, {{1, 4}});
  EXPECT_TRUE(failed(four.slice({4})));
  EXPECT_TRUE(failed(four.slice({-1})));
  EXPECT_TRUE(failed(four.slice({})));
}

TEST(MultiRamp, FlattenListsTheRows) {
  forAllWorlds([](World &world) {
    MultiRamp ramp = world.ramp();
    auto rows = ramp.flatten();
    Lanes joined;
    for (const MultiRamp &row : *rows) {
      EXPECT_EQ(row.dims(), ramp.dims().take_back());
      llvm::append_range(joined, world.lanesOf(row));
    }
    EXPECT_EQ(joined, world.lanesOf(ramp));
  });
}

TEST(MultiRamp, ReshapeKeepsTheLanes) {
  forAllWorlds(40, [](World &world) {
    MultiRamp ramp = world.ramp();
    Shape shape = world.shapeWithLanes(ramp.lanes());
    FailureOr<MultiRamp> reshaped = ramp.reshape(shape);
    // It must succeed where the new shape only splits dimensions further.
    EXPECT_EQ(succeeded(reshaped),
              std::ranges::includes(cutsOf(shape),
                                    cutsOf(ramp.simplified().shape())));
    if (failed(reshaped))
      return false;
    EXPECT_EQ(reshaped->shape(), shape);
    EXPECT_EQ(world.lanesOf(*reshaped), world.lanesOf(ramp));
    EXPECT_EQ(*reshaped, ramp);
    return true;
  });
}

TEST(MultiRamp, SplitAlongKeepsTheLanes) {
  forAllWorlds(70, [](World &world) {
    MultiRamp ramp = world.ramp();
    Shape shape = world.shapeWithLanes(ramp.lanes());
    auto groups = ramp.splitAlong(shape);
    EXPECT_EQ(succeeded(groups),
              succeeded(commonRefinement(ramp.simplified().shape(), shape)));
    if (failed(groups))
      return false;
    Dimensions all;
    for (auto [group, lanes] : llvm::zip_equal(*groups, shape)) {
      EXPECT_EQ(MultiRamp(0, group).lanes(), lanes);
      all.append(group);
    }
    EXPECT_EQ(world.lanesOf(MultiRamp(ramp.base(), all)), world.lanesOf(ramp));
    return true;
  });
}

TEST(MultiRamp, RotationIsUndoneByOneTranspose) {
  forAllWorlds(30, [](World &world) {
    MultiRamp ramp = world.ramp();
    FailureOr<Rotation> rotation = rotateStrideOneInnermost(ramp);
    EXPECT_EQ(succeeded(rotation), llvm::any_of(ramp.dims(), [](auto &dim) {
                return dim.stride == 1 && dim.lanes > 1;
              }));
    if (failed(rotation))
      return false;
    const MultiRamp &rotated = rotation->ramp;
    EXPECT_EQ(rotated.dims().back().stride, 1);
    EXPECT_EQ(rotated.dims(), ramp.reorder(rotation->order).dims());
    Lanes lanes = world.lanesOf(rotated);
    EXPECT_EQ(transposed(lanes, rotated.shape(), rotation->undo),
              world.lanesOf(ramp));
    int64_t rows = countLanes(
        llvm::ArrayRef<int64_t>(rotated.shape()).take_front(rotation->undo[0]));
    EXPECT_EQ(transposed(lanes, {rows, ramp.lanes() / rows}, {1, 0}),
              world.lanesOf(ramp));
    return true;
  });
}

} // namespace
} // namespace multiramp
