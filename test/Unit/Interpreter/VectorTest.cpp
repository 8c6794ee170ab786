// The vector and mr ops, against lanes that are written out.

#include "test/Unit/Interpreter/Fixture.h"

#include <numeric>

namespace multiramp::interp {
namespace {

struct Case {
  const char *name;
  /// Defines %r, which has that shape, from the values of `kPrelude`.
  const char *ops;
  const char *shape;
  std::vector<int32_t> lanes;
};

/// %a is 4x4 and %flat is all of it. Both hold 0 to 15.
constexpr llvm::StringLiteral kPrelude = R"(
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %minus = arith.constant -1 : index
  %s = arith.constant 100 : i32
  %u = arith.constant dense<[10, 20, 30]> : vector<3xi32>
  %v = arith.constant dense<[[0, 1, 2], [3, 4, 5]]> : vector<2x3xi32>
  %m = arith.constant dense<[false, true, true]> : vector<3xi1>
  %flat = memref.collapse_shape %a [[0, 1]] : memref<4x4xi32> into memref<16xi32>
)";

const Case kCases[] = {
    {"BroadcastAddsDimensions",
     "%r = vector.broadcast %u : vector<3xi32> to !r",
     "2x3",
     {10, 20, 30, 10, 20, 30}},
    {"BroadcastStretches",
     "%t = vector.shape_cast %u : vector<3xi32> to vector<3x1xi32> "
     "%r = vector.broadcast %t : vector<3x1xi32> to !r",
     "3x2",
     {10, 10, 20, 20, 30, 30}},
    {"TransposeOfThreeDimensions",
     "%t = vector.broadcast %v : vector<2x3xi32> to vector<2x2x3xi32> "
     "%r = vector.transpose %t, [2, 0, 1] : vector<2x2x3xi32> to !r",
     "3x2x2",
     {0, 3, 0, 3, 1, 4, 1, 4, 2, 5, 2, 5}},
    {"ShuffleMovesRows",
     "%t = vector.broadcast %u : vector<3xi32> to vector<1x3xi32> "
     "%r = vector.shuffle %v, %t [2, 0] : vector<2x3xi32>, vector<1x3xi32>",
     "2x3",
     {10, 20, 30, 0, 1, 2}},
    {"Extract",
     "%r = vector.extract %v[1] : !r from vector<2x3xi32>",
     "3",
     {3, 4, 5}},
    {"DynamicExtractAndInsert",
     "%x = vector.extract %v[%c1, %c2] : i32 from !r "
     "%r = vector.insert %x, %v[0, %c1] : i32 into !r",
     "2x3",
     {0, 5, 2, 3, 4, 5}},
    {"Insert",
     "%r = vector.insert %u, %v[0] : vector<3xi32> into !r",
     "2x3",
     {10, 20, 30, 3, 4, 5}},
    {"Slices",
     "%t = vector.extract_strided_slice %v {offsets = [0, 2], sizes = [2, 1], "
     "    strides = [1, 1]} : !r to vector<2x1xi32> "
     "%r = vector.insert_strided_slice %t, %v {offsets = [0, 1], "
     "    strides = [1, 1]} : vector<2x1xi32> into !r",
     "2x3",
     {0, 2, 2, 3, 5, 5}},
    {"Elements",
     "%e:3 = vector.to_elements %u : vector<3xi32> "
     "%r = vector.from_elements %e#2, %s, %e#0, %e#0 : !r",
     "2x2",
     {30, 100, 10, 10}},
    {"DeinterleaveAndInterleave",
     "%t = vector.shape_cast %v : vector<2x3xi32> to !r "
     "%even, %odd = vector.deinterleave %t : !r -> vector<3xi32> "
     "%r = vector.interleave %u, %odd : vector<3xi32> -> !r",
     "6",
     {10, 1, 20, 3, 30, 5}},
    {"Step",
     "%t = vector.step : vector<3xindex> "
     "%r = arith.index_cast %t : vector<3xindex> to !r",
     "3",
     {0, 1, 2}},
    {"Masks",
     "%p = vector.create_mask %c1, %c2 : vector<2x3xi1> "
     "%q = vector.constant_mask [2, 1] : vector<2x3xi1> "
     "%t = arith.xori %p, %q : vector<2x3xi1> "
     "%r = arith.extui %t : vector<2x3xi1> to !r",
     "2x3",
     {0, 1, 0, 1, 0, 0}},
    {"BitcastBothWays",
     "%b = arith.constant dense<[1, 2, -1, 4]> : vector<4xi8> "
     "%w = vector.bitcast %b : vector<4xi8> to vector<1xi32> "
     "%h = vector.bitcast %w : vector<1xi32> to vector<2xi16> "
     "%r = arith.extui %h : vector<2xi16> to !r",
     "2",
     {0x0201, 0x04FF}},
    {"BitcastPacksAMask",
     "%w = vector.bitcast %m : vector<3xi1> to vector<1xi3> "
     "%r = arith.extui %w : vector<1xi3> to !r",
     "1",
     {6}},
    {"Reduction",
     "%x = vector.reduction <add>, %u, %s : vector<3xi32> into i32 "
     "%y = vector.reduction <minsi>, %u : vector<3xi32> into i32 "
     "%r = vector.from_elements %x, %y : !r",
     "2",
     {160, 10}},
    {"LoadOfRows",
     "%r = vector.load %a[%c1, %c2] : memref<4x4xi32>, !r",
     "2x2",
     {6, 7, 10, 11}},
    {"MaskedLoadFromBeforeTheStart",
     "%r = vector.maskedload %flat[%minus], %m, %u "
     "    : memref<16xi32>, vector<3xi1>, !r into !r",
     "3",
     {10, 0, 1}},
    {"GatherAndScatter",
     "%i = arith.constant dense<[99, -1, -1]> : !r "
     "vector.scatter %flat[%c2] [%i], %m, %u "
     "    : memref<16xi32>, !r, vector<3xi1>, !r "
     "%j = arith.constant dense<[99, 0, 4]> : !r "
     "%r = vector.gather %flat[%c1] [%j], %m, %u "
     "    : memref<16xi32>, !r, vector<3xi1>, !r into !r",
     "3",
     {10, 30, 5}},
    {"Ramp",
     "%t = mr.ramp %c2 [%minus, 10] : vector<2x3xindex> "
     "%r = arith.index_cast %t : vector<2x3xindex> to !r",
     "2x3",
     {2, 12, 22, 1, 11, 21}},
    {"MaskedRampLoadGivesZero",
     "%i = mr.ramp %minus [2] : vector<3xindex> "
     "%r = mr.load %a[%i, %c1] mask %m "
     "    : memref<4x4xi32>[vector<3xindex>, index], !r",
     "3",
     {0, 5, 13}},
    {"TheLastLaneOfAStoreWins",
     "%i = mr.ramp %c1 [1, 1] : vector<2x3xindex> "
     "mr.store %v, %flat[%i] "
     "    : memref<16xi32>[vector<2x3xindex>], vector<2x3xi32> "
     "%r = vector.load %flat[%c1] : memref<16xi32>, !r",
     "5",
     {0, 3, 4, 5, 5}},
    {"EveryLaneOfAnAccumulationCounts",
     "%i = mr.ramp %c1 [1, 1] : vector<2x3xindex> "
     "mr.accumulate <add> %v, %flat[%i] "
     "    : memref<16xi32>[vector<2x3xindex>], vector<2x3xi32> "
     "%r = vector.load %flat[%c1] : memref<16xi32>, !r",
     "5",
     {1, 6, 9, 9, 5}},
    {"ReduceOuter",
     "%r = mr.reduce <add> %v, %u [0] : vector<2x3xi32> into !r",
     "3",
     {13, 25, 37}},
    {"ReduceInner",
     "%z = arith.constant dense<3> : !r "
     "%r = mr.reduce <maxsi> %v, %z [1] : vector<2x3xi32> into !r",
     "2",
     {3, 5}},
    {"DotAlongAnOuterDimension",
     "%x = arith.constant dense<[[-1, 2, 3], [4, 5, 6]]> : vector<2x3xi8> "
     "%t = vector.shape_cast %u : vector<3xi32> to !r "
     "%r = mr.dot unsigned %x, %x, %t [0] : vector<2x3xi8> into !r",
     "1x3",
     {10 - 255 + 16, 20 + 4 + 25, 30 + 9 + 36}},
    {"ScanAlongRows",
     "%x = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : !r "
     "%from = arith.constant dense<[10, 20]> : vector<2xi32> "
     "%r, %t = mr.scan <add> %x, %from [1] : !r, vector<2xi32>",
     "2x3",
     {11, 13, 16, 24, 29, 35}},
    {"ExclusiveScanDownColumns",
     "%x = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : !r "
     "%r, %t = mr.scan exclusive <mul> %x, %u [0] : !r, vector<3xi32>",
     "2x3",
     {10, 20, 30, 10, 40, 90}},
    {"LookupWrapsItsIndices",
     "%t = arith.constant dense<[5, 6, 7, 8]> : vector<4xi32> "
     "%x = arith.constant dense<[2, -1, 4]> : !r "
     "%r = mr.lookup %t[%x] : vector<4xi32>, !r",
     "3",
     {7, 8, 5}},
};

class Lanes : public testing::TestWithParam<Case> {};

TEST_P(Lanes, AreAsListed) {
  const Case &test = GetParam();
  std::vector<int32_t> source(16);
  std::iota(source.begin(), source.end(), 0);
  std::vector<int32_t> out(test.lanes.size());
  resultsOf(llvm::formatv(R"(
    !r = vector<{0}xi32>
    func.func @main(%a: memref<4x4xi32>, %out: memref<?xi32>) {{
      {1} {2}
      %c0 = arith.constant 0 : index
      %all = vector.shape_cast %r : !r to vector<{3}xi32>
      vector.store %all, %out[%c0] : memref<?xi32>, vector<{3}xi32>
      return
    })",
                          test.shape, kPrelude, test.ops, out.size())
                .str(),
            {arrayOf(source, {4, 4}), arrayOf(out)});
  EXPECT_EQ(out, test.lanes);
}

INSTANTIATE_TEST_SUITE_P(Vector, Lanes, testing::ValuesIn(kCases),
                         [](const auto &test) { return test.param.name; });

TEST(Vector, FloatSumsKeepLaneOrderAndTheirStart) {
  constexpr int64_t kOne = 0x3F800000;
  constexpr int64_t kMinusZero = 0x80000000;
  EXPECT_THAT(resultsOf(R"(
    func.func @main(%start: f32) -> (f32, f32, f32) {
      %v = arith.constant dense<[[1.0, 1.0e9], [-1.0e9, 1.0]]> : vector<2x2xf32>
      %ordered = mr.reduce <add> %v, %start [0, 1] : vector<2x2xf32> into f32
      %zeros = arith.constant dense<-0.0> : vector<2xf32>
      %with = vector.reduction <add>, %zeros, %start : vector<2xf32> into f32
      %without = vector.reduction <add>, %zeros : vector<2xf32> into f32
      return %ordered, %with, %without : f32, f32, f32
    })",
                        {scalar(kMinusZero)}),
              ElementsAre(kOne, kMinusZero, 0));
}

TEST(Vector, LanesFromNowhereArePoison) {
  for (std::string poison :
       {"%x = vector.extract %v[%c2] : i32 from vector<2xi32>",
        "%t = vector.shuffle %v, %v [0, -1] : vector<2xi32>, vector<2xi32> "
        "%x = vector.extract %t[1] : i32 from vector<2xi32>"})
    EXPECT_THAT(errorOf("%v = arith.constant dense<1> : vector<2xi32> " +
                        poison + " memref.store %x, %a[%c0] : memref<?xi32>"),
                HasSubstr("is poison"));
}

} // namespace
} // namespace multiramp::interp
