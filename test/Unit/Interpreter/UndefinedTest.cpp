// What docs/semantics.md calls undefined is reported, at the op at fault, and
// nothing else is.

#include "test/Unit/Interpreter/Fixture.h"

namespace multiramp::interp {
namespace {

TEST(Undefined, SubscriptOutOfBounds) {
  EXPECT_EQ(errorOf(R"(%m = memref.alloca() : memref<4x3xi32>
                       %v = memref.load %m[%c0, %c3] : memref<4x3xi32>)"),
            "2: 'memref.load' is out of bounds: subscript 1 is 3, and the size "
            "is 3");
  EXPECT_THAT(errorOf("%v = affine.load %a[%c0 - 1] : memref<?xi32>"),
              HasSubstr("subscript 0 is -1"));
  EXPECT_THAT(
      errorOf("%v = vector.load %a[%c1] : memref<?xi32>, vector<8xi32>"),
      HasSubstr("touches byte 32 of a buffer of 32 bytes"));
}

TEST(Undefined, ViewsCannotReachOutsideTheirBuffer) {
  EXPECT_THAT(errorOf(R"(%v = memref.subview %a[%c3] [4] [2]
      : memref<?xi32> to memref<4xi32, strided<[2], offset: ?>>)"),
              HasSubstr("spans 3 to 9, and the size is 8"));
  EXPECT_THAT(errorOf(R"(%v = memref.reinterpret_cast %a to offset: [0],
                           sizes: [99], strides: [1] : memref<?xi32> to memref<99xi32>
                         %x = affine.load %v[8] : memref<99xi32>)"),
              HasSubstr("3: 'affine.load' is out of bounds"));
  EXPECT_THAT(errorOf("%v = memref.cast %a : memref<?xi32> to memref<9xi32>"),
              HasSubstr("a size of 8 where its type says 9"));
}

TEST(Undefined, Division) {
  for (const char *op : {"divsi", "divui", "remsi", "remui", "floordivsi",
                         "ceildivsi", "ceildivui"})
    EXPECT_THAT(
        errorOf(llvm::formatv("%q = arith.{0} %c1, %c0 : index", op).str()),
        HasSubstr("divides by zero"));
  EXPECT_THAT(errorOf(R"(%x = arith.constant dense<[4, -128]> : vector<2xi8>
                         %y = arith.constant dense<-1> : vector<2xi8>
                         %q = arith.remsi %x, %y : vector<2xi8>)"),
              HasSubstr("3: 'arith.remsi' overflows: it divides -128 by -1"));
}

TEST(Undefined, StepBelowOne) {
  EXPECT_THAT(errorOf(R"(%step = arith.subi %c1, %c1 : index
                         scf.for %i = %c4 to %c0 step %step {})"),
              HasSubstr("2: 'scf.for' has a step of 0"));
}

/// %x is zero, after an overflow on line 2.
const std::string kOverflow =
    R"(%big = arith.constant 0x4000000000000000 : index
                                 %x = arith.muli %big, %c4 : index
                              )";

TEST(Undefined, IndexOverflowWrapsAndIsThenInOrOutOfBounds) {
  std::string load = "\n%v = memref.load %a[%i] : memref<?xi32>";
  EXPECT_EQ(errorOf(kOverflow + "%i = arith.addi %x, %c1 : index" + load), "");
  EXPECT_THAT(errorOf(kOverflow + "%i = arith.subi %x, %c1 : index" + load),
              HasSubstr("subscript 0 is -1"));
  EXPECT_EQ(errorOf(kOverflow + "scf.for %i = %c0 to %x step %c1 {}"), "");
}

TEST(Undefined, EachStepOfAnEmptyParallelLoop) {
  EXPECT_THAT(
      errorOf(
          kOverflow +
          "scf.parallel (%i, %j) = (%c0, %c0) to (%c0, %c1) step (%c1, %x) {}"),
      HasSubstr("has a step of 0"));
}

TEST(Undefined, SizesAndSpansDoNotWrap) {
  EXPECT_THAT(
      errorOf(kOverflow + "%m = memref.alloc(%big, %c4) : memref<?x?xi8>"),
      HasSubstr("needs more memory"));
  EXPECT_THAT(errorOf(kOverflow +
                      "%s = memref.subview %a[0] [5] [%big] : "
                      "memref<?xi32> to memref<5xi32, strided<[?]>>"),
              HasSubstr("is out of bounds"));
}

std::string errorOfStoring(llvm::StringRef expression,
                           const Options &options = {}) {
  return errorOf(llvm::formatv(R"(%max = arith.constant 0x7FFFFFFF : i32
                                  %one = arith.constant 1 : i32
                                  %n = arith.constant 32 : i32
                                  %huge = arith.constant 3.0e38 : f32
                                  {0}
                                  memref.store %v, %a[%c0] : memref<?xi32>)",
                               expression)
                     .str(),
                 options);
}

TEST(Undefined, StoringPoison) {
  EXPECT_EQ(errorOfStoring("%v = arith.addi %max, %one : i32"), "");
  EXPECT_EQ(errorOfStoring("%v = arith.addi %max, %one overflow<nuw> : i32"),
            "");
  EXPECT_EQ(errorOfStoring("%v = arith.addi %max, %one overflow<nsw> : i32"),
            "6: 'memref.store' has a value to store that is poison\n"
            "5: 'arith.addi' made the poison");
  for (const char *poison :
       {"%v = arith.subi %one, %n overflow<nuw> : i32",
        "%v = arith.muli %max, %n overflow<nsw> : i32",
        "%v = arith.shli %max, %one overflow<nsw> : i32",
        "%v = arith.shrsi %max, %one exact : i32",
        "%v = arith.divui %max, %n exact : i32", "%v = ub.poison : i32",
        R"(%f = arith.addf %huge, %huge fastmath<ninf> : f32
           %v = arith.bitcast %f : f32 to i32)"})
    EXPECT_THAT(errorOfStoring(poison), HasSubstr("is poison")) << poison;
}

TEST(Undefined, WhatThePassesDefineIsPoisonAfterThem) {
  for (const char *open :
       {"%v = arith.shli %one, %n : i32", "%v = arith.shrui %one, %n : i32",
        "%v = arith.fptosi %huge : f32 to i32",
        "%m = memref.alloc() : memref<i32>  %v = memref.load %m[] : "
        "memref<i32>"}) {
    EXPECT_EQ(errorOfStoring(open), "");
    EXPECT_THAT(errorOfStoring(open, {.isLowered = true}),
                HasSubstr("is poison"))
        << open;
  }
}

TEST(Defined, CastsShiftsAndNewMemory) {
  auto valueOf = [](const std::string &ops) {
    return static_cast<int8_t>(resultsOf(R"(func.func @main() -> i8 {
      %high = arith.constant 300.0 : f32  %low = arith.constant -300.0 : f32
      %nan = arith.constant 0x7FC00000 : f32
      %x = arith.constant -77 : i8  %c8 = arith.constant 8 : i8
      )" + ops + "\nreturn %v : i8 }")
                                   .at(0));
  };
  EXPECT_EQ(valueOf("%v = arith.fptosi %high : f32 to i8"), 127);
  EXPECT_EQ(valueOf("%v = arith.fptosi %low : f32 to i8"), -128);
  EXPECT_EQ(valueOf("%v = arith.fptosi %nan : f32 to i8"), 0);
  EXPECT_EQ(valueOf("%v = arith.fptoui %high : f32 to i8"), -1);
  EXPECT_EQ(valueOf("%v = arith.fptoui %low : f32 to i8"), 0);
  EXPECT_EQ(valueOf("%v = arith.fptoui %nan : f32 to i8"), 0);
  EXPECT_EQ(valueOf("%v = arith.shli %x, %c8 : i8"), 0);
  EXPECT_EQ(valueOf("%v = arith.shrui %x, %x : i8"), 0);
  EXPECT_EQ(valueOf("%v = arith.shrsi %x, %c8 : i8"), -1);
  EXPECT_EQ(valueOf("%v = arith.shrsi %c8, %x : i8"), 0);
  EXPECT_EQ(valueOf("%m = memref.alloca() : memref<i8>  %v = memref.load %m[] "
                    ": memref<i8>"),
            0);
}

/// Lane 1 of %v and of %m is poison.
const std::string kPoisonLane = R"(
    %on = arith.constant dense<[true, false]> : vector<2xi1>
    %amounts = arith.constant dense<[1, 31]> : vector<2xi32>
    %v = arith.shli %amounts, %amounts overflow<nuw> : vector<2xi32>
    %m = arith.cmpi ne, %v, %amounts : vector<2xi32>
    %r = mr.ramp %c0 [1] : vector<2xindex>
)";

std::string errorOfLanes(llvm::StringRef ops, llvm::StringRef stored) {
  return errorOf(kPoisonLane + ops.str() + "\nmr.store " + stored.str() +
                 " : memref<?xi32>[vector<2xindex>], vector<2xi32>");
}

TEST(Undefined, MasksAndSelectsStopPoison) {
  EXPECT_EQ(errorOfLanes("", "%v, %a[%r] mask %on"), "");
  EXPECT_EQ(errorOfLanes("%s = arith.select %on, %v, %amounts"
                         "    : vector<2xi1>, vector<2xi32>",
                         "%s, %a[%r]"),
            "");
  EXPECT_THAT(errorOfLanes("", "%v, %a[%r]"), HasSubstr("is poison"));
}

TEST(Undefined, AnAndDoesNotStopPoison) {
  EXPECT_THAT(errorOfLanes("%both = arith.andi %on, %m : vector<2xi1>",
                           "%amounts, %a[%r] mask %both"),
              HasSubstr("has a mask that is poison"));
}

TEST(Undefined, DividingOrBranchingOnPoison) {
  EXPECT_THAT(
      errorOf(kPoisonLane + "%q = arith.divui %amounts, %v : vector<2xi32>"),
      HasSubstr("has a divisor that is poison"));
  EXPECT_THAT(errorOf("%c = ub.poison : i1  scf.if %c {}"),
              HasSubstr("has a condition that is poison"));
}

TEST(Undefined, ScratchMemoryRemembersPoison) {
  auto roundTrip = [](int lane) {
    return errorOf(kPoisonLane + llvm::formatv(R"(
      %t = memref.alloca() : memref<3xi32>
      vector.store %v, %t[%c0] : memref<3xi32>, vector<2xi32>
      %x = affine.load %t[{0}] : memref<3xi32>
      memref.store %x, %a[%c0] : memref<?xi32>)",
                                               lane)
                                     .str());
  };
  EXPECT_EQ(roundTrip(0), "");
  EXPECT_THAT(roundTrip(1), HasSubstr("'arith.shli' made the poison"));
  EXPECT_EQ(roundTrip(2), "");
}

TEST(Undefined, Lifetimes) {
  EXPECT_THAT(errorOf(R"(%m = memref.alloc() : memref<i32>
                         memref.dealloc %m : memref<i32>
                         %n = memref.alloc() : memref<i32>
                         %v = memref.load %m[] : memref<i32>)"),
              HasSubstr("4: 'memref.load' uses a buffer whose life has ended"));
  EXPECT_THAT(errorOf(R"(%m = memref.alloca_scope -> memref<i32> {
                           %t = memref.alloca() : memref<i32>
                           memref.alloca_scope.return %t : memref<i32>
                         }
                         %v = memref.load %m[] : memref<i32>)"),
              HasSubstr("whose life has ended"));
  EXPECT_THAT(errorOf("memref.dealloc %a : memref<?xi32>"),
              HasSubstr("that memref.alloc did not make"));
}

TEST(Defined, ACopyThatOverlapsGoesInRowMajorOrder) {
  auto copy = [](int from, int to) {
    std::vector<int32_t> elements = {1, 2, 3, 4};
    HostArray source = {&elements[from], {3}, {1}},
              target = {&elements[to], {3}, {1}};
    resultsOf(R"(func.func @main(%s: memref<3xi32>, %t: memref<3xi32>) {
      memref.copy %s, %t : memref<3xi32> to memref<3xi32>
      return })",
              {source, target});
    return elements;
  };
  EXPECT_THAT(copy(1, 0), ElementsAre(2, 3, 4, 4));
  EXPECT_THAT(copy(0, 1), ElementsAre(1, 1, 1, 1));
}

TEST(Undefined, ImpossibleAllocations) {
  EXPECT_THAT(errorOf(R"(%n = arith.subi %c0, %c1 : index
                         %m = memref.alloc(%n) : memref<?xi32>)"),
              HasSubstr("has a size of -1"));
  EXPECT_THAT(errorOf("%m = memref.alloc() : memref<1000000000000xi32>"),
              HasSubstr("needs more memory"));
}

TEST(Undefined, BrokenAlignment) {
  EXPECT_THAT(errorOf(R"(%m = memref.alloca() : memref<8xi32>
      %v = vector.load %m[%c4] {alignment = 16} : memref<8xi32>, vector<4xi32>
      %w = vector.load %m[%c2] {alignment = 16} : memref<8xi32>, vector<4xi32>)"),
              HasSubstr("3: 'vector.load' has an address that is not aligned"));
}

} // namespace
} // namespace multiramp::interp
