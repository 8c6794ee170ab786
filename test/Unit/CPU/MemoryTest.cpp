#include "test/Unit/CPU/Fixture.h"

#include <malloc.h>

using namespace multiramp;
using namespace multiramp::test;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

using Memory = OnCPU;

constexpr const char *scratchText = R"(
func.func @scratch(%n: index, %size: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %c0) -> index {
    %scratch = $ALLOCATE : $TYPE
    %k = arith.remui %sum, %c64 : index
    memref.store %i, %scratch[%k] : $TYPE
    memref.store %c1, %scratch[%c0] : $TYPE
    %x = memref.load %scratch[%k] : $TYPE
    %next = arith.addi %sum, %x : index
    scf.yield %next : index
  }
  return %total : index
})";

std::string scratch(const std::string &allocate, const std::string &size) {
  return fill(scratchText, {{"$ALLOCATE", allocate},
                            {"$TYPE", "memref<" + size + "xindex>"}});
}

TEST_F(Memory, AllocaInALoopDoesNotGrowTheStack) {
  EXPECT_EQ(findDifference(scratch("memref.alloca()", "64"), {"40000", "0"}),
            "");
  EXPECT_EQ(
      findDifference(scratch("memref.alloca(%size)", "?"), {"40000", "64"}),
      "");
}

TEST_F(Memory, AllocaMayBeLargerThanTheStack) {
  EXPECT_EQ(findDifference(scratch("memref.alloca()", "2000000"), {"2", "0"}),
            "");
}

TEST_F(Memory, WhatIsNotFreedIsReleasedOnReturn) {
  Kernel kernel = compile(scratch("memref.alloc(%size)", "?"));
  int64_t result = 0;
  size_t before = mallinfo2().uordblks;
  ASSERT_EQ(errorOf(queue.call(kernel, {1000, 1000}, {&result})), "");
  EXPECT_LT(mallinfo2().uordblks, before + 1000000);
}

TEST_F(Memory, ImpossibleSizeFailsTheCall) {
  Kernel kernel = compile(scratch("memref.alloc(%size)", "?"));
  int64_t result = 0;
  for (int64_t size : {int64_t{-1}, int64_t{1} << 60, (int64_t{1} << 61) + 64})
    EXPECT_THAT(errorOf(queue.call(kernel, {1, size}, {&result})),
                HasSubstr("negative or overflowing"));
  EXPECT_THAT(errorOf(queue.call(kernel, {1, int64_t{1} << 58}, {&result})),
              HasSubstr("out of host memory"));
}

TEST_F(Memory, FailureInALaunchStopsTheFunction) {
  Kernel kernel = compile(R"(
    func.func @f(%size: index, %out: memref<3xindex>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
        %scratch = memref.alloc(%size) : memref<?xindex>
        %k = memref.load %out[%i] : memref<3xindex>
        memref.store %c1, %scratch[%k] : memref<?xindex>
        %x = memref.load %scratch[%c0] : memref<?xindex>
        memref.store %x, %out[%i] : memref<3xindex>
      }
      memref.store %c2, %out[%c2] : memref<3xindex>
      return
    })");
  std::vector<int64_t> out(3);
  EXPECT_NE(errorOf(queue.call(kernel, {int64_t{1} << 58, out})), "");
  EXPECT_THAT(out, ElementsAre(0, 0, 0));
}

TEST_F(Memory, LayoutsOfParameters) {
  for (const char *layout :
       {"strided<[?, ?], offset: ?>", "strided<[1, ?]>", "strided<[-40, 2]>",
        "strided<[?, -1], offset: 7>"}) {
    std::string text = fill(R"(
      func.func @f(%in: $T {llvm.noalias}, %out: $T {llvm.noalias}) {
        affine.parallel (%i, %j) = (0, 0) to (5, 19) {
          %x = affine.load %in[4 - %i, %j] : $T
          affine.store %x, %out[%i, %j] : $T
        } {mr.vectorize = 8}
        return
      })",
                            {{"$T", "memref<?x19xi16, $L>"}, {"$L", layout}});
    EXPECT_EQ(findDifference(text, {"rand:5x19", "zeros:5x19"}), "") << layout;
  }
}

TEST_F(Memory, CopiesViewsAndGlobals) {
  EXPECT_EQ(findDifference(R"(
    memref.global "private" constant @free : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>
    func.func @memcpy(%out: memref<16xi32>) {
      %table = memref.get_global @free : memref<2x2xi32>
      %square = memref.expand_shape %out [[0, 1]] output_shape [4, 4]
          : memref<16xi32> into memref<4x4xi32>
      %corners = memref.subview %square[0, 0] [2, 2] [3, 3]
          : memref<4x4xi32> to memref<2x2xi32, strided<[12, 3]>>
      memref.copy %table, %corners
          : memref<2x2xi32> to memref<2x2xi32, strided<[12, 3]>>
      return
    })",
                           {"iota:16"}),
            "");
}

TEST_F(Memory, ScalarsOfEveryTypeGoInAndOut) {
  EXPECT_EQ(findDifference(R"(
    func.func @f(%a: i1, %b: f64, %c: i8, %d: f16, %e: i32, %f: bf16, %g: index,
                 %h: i16, %i: f32) -> (f32, i16, index, bf16, i32, f16, i8, f64, i1) {
      return %i, %h, %g, %f, %e, %d, %c, %b, %a
          : f32, i16, index, bf16, i32, f16, i8, f64, i1
    })",
                           {"1", "0.1", "-3", "0.2", "70000", "0.3",
                            "-5000000000", "300", "0.4"}),
            "");
}

} // namespace
