#include "lib/Transforms/Mapping.h"

#include <gmock/gmock.h>

namespace multiramp {
namespace {

using Shape = std::vector<int64_t>;

constexpr int64_t groupSize = 128, warp = 32;
const Grid vulkanLimits = {65535, 65535, 65535};

llvm::SmallVector<Index> toIndices(const Shape &shape) {
  return llvm::to_vector_of<Index>(shape);
}

Shape toNumbers(llvm::ArrayRef<Index> indices) {
  Shape numbers;
  for (const Index &index : indices)
    numbers.push_back(index.getConstant());
  return numbers;
}

/// Counts the visits to each grain of a shape whose first dimension is dense.
class Visits {
public:
  explicit Visits(Shape shape)
      : shape(std::move(shape)), counts(llvm::product_of(this->shape)) {}

  void add(llvm::ArrayRef<Index> grain) {
    int64_t at = 0;
    for (size_t k = shape.size(); k-- > 0;) {
      ASSERT_LT(grain[k].getConstant(), shape[k]);
      at = at * shape[k] + grain[k].getConstant();
    }
    ++counts[at];
  }

  bool areAllOne() const {
    return llvm::count(counts, 1) == std::ssize(counts);
  }

private:
  Shape shape;
  std::vector<uint8_t> counts;
};

/// Runs the grid as a kernel does.
bool visitsEachGrainOnce(const Shape &grains, std::optional<int64_t> stripWidth,
                         const Grid &limits) {
  ItemMapping mapping(toIndices(grains), stripWidth);
  int64_t items = mapping.getItems().getConstant();
  Shape grid = toNumbers(foldGrid(ceilDiv(items, groupSize), limits));
  for (size_t axis = 0; axis < 3; ++axis)
    EXPECT_LE(grid[axis], limits[axis].getConstant());

  Visits visits(grains);
  int64_t gridItems = llvm::product_of(grid) * groupSize;
  for (int64_t first = 0; first < gridItems; ++first)
    for (int64_t item = first; item < items; item += gridItems) {
      llvm::SmallVector<Index> grain = mapping.locate(item);
      if (!mapping.overhangs() || grain.front().getConstant() < grains.front())
        visits.add(grain);
    }
  return visits.areAllOne();
}

const Shape smallShapes[] = {{0},         {1},         {1000},   {0, 7},
                             {7, 0},      {2, 5},      {5, 2},   {7, 13},
                             {128, 1024}, {1024, 128}, {3, 257}, {257, 3},
                             {33, 5, 7},  {1, 9, 1, 4}};

TEST(ItemMapping, VisitsEachGrainOnce) {
  for (const Shape &shape : smallShapes) {
    SCOPED_TRACE(testing::PrintToString(shape));
    EXPECT_TRUE(visitsEachGrainOnce(shape, std::nullopt, vulkanLimits));
    EXPECT_TRUE(visitsEachGrainOnce(shape, warp, vulkanLimits));
  }
}

TEST(ItemMapping, VisitsEachGrainOnceWhenAxesOverflow) {
  // The 1,024 groups overflow x; x and y; and all three axes.
  const Grid limits[] = {{100, 100, 100}, {10, 10, 100}, {3, 5, 7}, {1, 1, 1}};
  for (const Grid &limit : limits) {
    SCOPED_TRACE(testing::PrintToString(toNumbers(limit)));
    EXPECT_TRUE(visitsEachGrainOnce({1024, 128}, std::nullopt, limit));
    EXPECT_TRUE(visitsEachGrainOnce({129, 1000}, warp, limit));
  }
}

/// 256x262144 floats and their transpose, four to a work-item, overflow x.
TEST(ItemMapping, VisitsEachGrainOnceOfWideAndTallArrays) {
  EXPECT_TRUE(
      visitsEachGrainOnce({262144 / 4, 256}, std::nullopt, vulkanLimits));
  EXPECT_TRUE(
      visitsEachGrainOnce({256 / 4, 262144}, std::nullopt, vulkanLimits));
}

TEST(ItemMapping, ConsecutiveItemsWalkMemoryAtAnyWidth) {
  for (int64_t width : {1, 2, 3, 31, 32, 257}) {
    ItemMapping mapping(toIndices({width, 100}), std::nullopt);
    EXPECT_EQ(mapping.getItems().getConstant(), width * 100);
    for (int64_t item = 0; item < width * 100; ++item)
      ASSERT_EQ(toNumbers(mapping.locate(item)),
                Shape({item % width, item / width}));
  }
}

TEST(ItemMapping, AGroupInAStripCoversAWarpOfEachOfSeveralRows) {
  ItemMapping mapping(toIndices({1000, 64}), warp);
  for (int64_t item = 0; item < groupSize; ++item)
    EXPECT_EQ(toNumbers(mapping.locate(item)),
              Shape({item % warp, item / warp}));
  EXPECT_EQ(toNumbers(mapping.locate(64 * warp)), Shape({warp, 0}));
}

TEST(FoldGrid, StaysOnXWhileItFits) {
  EXPECT_EQ(toNumbers(foldGrid(65535, vulkanLimits)), Shape({65535, 1, 1}));
  EXPECT_EQ(toNumbers(foldGrid(0, vulkanLimits)), Shape({0, 1, 1}));
}

TEST(FoldGrid, FoldsWithFewSpareGroups) {
  EXPECT_EQ(toNumbers(foldGrid(65536, vulkanLimits)), Shape({32768, 2, 1}));
  int64_t groups = int64_t{65535} * 65535 + 1;
  Shape grid = toNumbers(foldGrid(groups, vulkanLimits));
  EXPECT_EQ(grid[2], 2);
  EXPECT_GE(llvm::product_of(grid), groups);
  EXPECT_LT(llvm::product_of(grid) - groups, grid[1] * grid[2]);
}

TEST(FoldGrid, KeepsFewerThanTwoToThe32ItemsOnX) {
  Shape grid = toNumbers(foldGrid(INT32_MAX, {INT32_MAX, 65535, 65535}));
  EXPECT_LT(grid[0] * 1024, int64_t{1} << 32);
  EXPECT_GE(llvm::product_of(grid), INT32_MAX);
}

int64_t groupsFor(int64_t items, int64_t cost, int64_t limit = 65535) {
  return reductionGroups(items, cost, limit,
                         {.groupSize = groupSize, .maxIterations = 65535})
      .getConstant();
}

TEST(ReductionGroups, OneGroupTakesLittleWork) {
  EXPECT_EQ(groupsFor(0, 6), 1);
  EXPECT_EQ(groupsFor(1000, 6), 1);
}

TEST(ReductionGroups, NoGroupIsEmpty) {
  for (int64_t items : {1, 128, 129, 5000})
    EXPECT_EQ(groupsFor(items, 1 << 20), (items + groupSize - 1) / groupSize);
}

TEST(ReductionGroups, AnItemStaysUnderTheLoopLimitOfLavapipe) {
  for (int64_t cost : {6, 1000}) {
    int64_t items = int64_t{1} << 26;
    EXPECT_LT(items / (groupsFor(items, cost) * groupSize) * cost, 65535);
  }
  EXPECT_EQ(groupsFor(int64_t{1} << 26, 6, /*limit=*/7), 7);
}

TEST(TaskMapping, TasksCoverEachGrainOnceAndNoneIsEmpty) {
  for (const Shape &shape : smallShapes)
    for (int64_t work : {0, 100'000, 1'000'000, 1'000'000'000}) {
      SCOPED_TRACE(testing::PrintToString(shape) + std::to_string(work));
      TaskMapping mapping(toIndices(shape), work, Machine());
      ASSERT_LE(mapping.getTasks().getConstant(), TaskMapping::maxTasks);
      Visits visits(shape);
      for (int64_t task = 0; task < mapping.getTasks().getConstant(); ++task) {
        auto ranges = mapping.locate(task);
        auto sides = llvm::map_to_vector(
            ranges, [](const auto &range) { return range.end - range.begin; });
        int64_t grains = product(sides).getConstant();
        ASSERT_GT(grains, 0);
        for (int64_t number = 0; number < grains; ++number) {
          llvm::SmallVector<Index> grain = toDigits(number, sides);
          for (auto [at, range] : llvm::zip_equal(grain, ranges))
            at = at + range.begin;
          visits.add(grain);
        }
      }
      EXPECT_TRUE(visits.areAllOne());
    }
}

TEST(TaskMapping, CutsInnerDimensionsOnlyWhenOuterOnesRunOut) {
  int64_t work = 1'000'000'000;
  TaskMapping tall(toIndices({1 << 20, 2}), work, Machine()),
      wide(toIndices({2, 1 << 20}), work, Machine());
  EXPECT_EQ(tall.getTasks().getConstant(), TaskMapping::maxTasks);
  EXPECT_EQ(wide.getTasks().getConstant(), TaskMapping::maxTasks);
  EXPECT_EQ(tall.locate(0)[1].end.getConstant(), 2);
  EXPECT_EQ(TaskMapping(toIndices({1 << 20}), 1000, Machine())
                .getTasks()
                .getConstant(),
            1);
}

} // namespace
} // namespace multiramp
