#include "lib/Analysis/AccumulationPlan.h"

#include <gtest/gtest.h>

using namespace multiramp;

static const Polynomial unknown = Symbol::variable(0);
static const Polynomial rowLength = Symbol::variable(1, {0, 1 << 30});

static std::string describe(const RampAccess &access, bool keepsOrder) {
  std::string text;
  llvm::raw_string_ostream(text) << planAccumulation(access, keepsOrder);
  return text;
}

/// The plan for a dense 1-D memref.
static std::string plan(const Dimensions &dims, bool keepsOrder = false) {
  MultiRamp ramp(0, dims);
  return describe(*RampAccess::get(ramp.shape(), ramp, Polynomial(1), true),
                  keepsOrder);
}

TEST(AccumulationPlan, ReducesEveryDimensionOfStrideZero) {
  EXPECT_EQ(plan({{0, 2}, {1, 3}, {0, 4}}), "2 reduced x 3 kept x 4 reduced");
}

TEST(AccumulationPlan, KeepsRowsThatAreApart) {
  EXPECT_EQ(plan({{8, 4}, {1, 8}}), "4 kept x 8 kept");
  EXPECT_EQ(plan({{7, 4}, {1, 8}}), "4 sheared x 8 kept");
}

TEST(AccumulationPlan, ShearsTheShorterOfTwoDenseDimensions) {
  EXPECT_EQ(plan({{1, 8}, {1, 64}}), "8 sheared x 64 kept");
  EXPECT_EQ(plan({{1, 64}, {1, 8}}), "64 kept x 8 sheared");
}

TEST(AccumulationPlan, TestsASymbolicStrideOnlyWhereOrderNeedsIt) {
  EXPECT_EQ(plan({{unknown, 4}, {1, 8}}, true), "4 unrolled x 8 kept");
  EXPECT_EQ(plan({{1, 8}, {unknown, 4}}, false), "8 kept x 4 unrolled");
  EXPECT_EQ(plan({{1, 8}, {unknown, 4}}, true), "8 kept x 4 tested");
}

TEST(AccumulationPlan, TestsTheOnlyStrideForOne) {
  EXPECT_EQ(plan({{unknown, 8}}), "8 tested");
  EXPECT_EQ(plan({{unknown * 2, 8}}), "8 unrolled");
}

TEST(AccumulationPlan, TrustsSubscriptsOnlyWhereElementsAreDistinct) {
  MultiRamp subscripts[] = {MultiRamp(0, {{1, 4}, {0, 8}}),
                            MultiRamp(0, {{0, 4}, {1, 8}})};
  auto access = [&](bool hasDistinctElements) {
    return *RampAccess::get({4, 8}, subscripts, {rowLength, 1},
                            hasDistinctElements);
  };
  EXPECT_EQ(describe(access(true), false), "4 kept x 8 kept");
  EXPECT_EQ(describe(access(false), false), "4 unrolled x 8 kept");
}

TEST(AccumulationPlan, RefinesTheShapeOfTheVector) {
  MultiRamp quotient(0, {{1, 16}, {0, 4}});
  EXPECT_EQ(
      describe(*RampAccess::get(64, quotient, Polynomial(1), true), false),
      "16 kept x 4 reduced");
  MultiRamp threeByTwo(0, {{5, 3}, {1, 2}});
  EXPECT_TRUE(
      llvm::failed(RampAccess::get({2, 3}, threeByTwo, Polynomial(1), true)));
}
