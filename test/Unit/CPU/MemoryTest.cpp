#include "test/Unit/CPU/Fixture.h"

#include <fstream>

#include <sys/resource.h>
#include <unistd.h>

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

int64_t countPageFaults() {
  rusage usage = {};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_minflt;
}

int64_t countResidentBytes() {
  int64_t pages = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> pages >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

/// Passes `n` indices through four temporaries, each in reverse order. All are
/// allocated at the start, and none is freed.
std::string makeChain() {
  std::string allocations, stages;
  for (int k = 1; k <= 4; ++k) {
    allocations +=
        fill("%t$K = memref.alloc(%n) : !row\n", {{"$K", std::to_string(k)}});
    stages +=
        fill(R"(
      scf.for %i = %c0 to %n step %c1 {
        %j = arith.subi %last, %i : index
        %x = $READ
        memref.store %x, %t$K[%i] : !row
      })",
             {{"$READ", k == 1 ? "arith.addi %j, %c1 : index"
                               : "memref.load %t" + std::to_string(k - 1) +
                                     "[%j] : !row"},
              {"$K", std::to_string(k)}});
  }
  return R"(
    !row = memref<?xindex>
    func.func @chain(%n: index, %at: index) -> index {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %last = arith.subi %n, %c1 : index
  )" + allocations +
         stages + R"(
      %result = memref.load %t4[%at] : !row
      return %result : index
    })";
}

class Temporaries : public OnCPU {
protected:
  static constexpr int64_t rowBytes = 40 << 20;

  void call(Queue &on) {
    int64_t result = 0;
    must(on.call(kernel, {rowBytes / 8, 6}, {&result}));
    EXPECT_EQ(result, 7);
  }

  Kernel kernel = must(jit.compile({makeChain()}, device, {.asWritten = true}));
};

TEST_F(Temporaries, AWarmCallFaultsNoPage) {
  call(queue);
  int64_t before = countPageFaults();
  call(queue);
  // Even in huge pages, one array would take 20 faults.
  EXPECT_LT(countPageFaults() - before, 10);
}

TEST_F(Temporaries, ShareMemoryByLifetimeUntilTheQueueIsDestroyed) {
  int64_t before = countResidentBytes();
  {
    Queue own = must(device.createQueue());
    call(own);
    call(own);
    EXPECT_GT(countResidentBytes() - before, rowBytes);
    EXPECT_LT(countResidentBytes() - before, 3 * rowBytes);
  }
  EXPECT_LT(countResidentBytes() - before, rowBytes / 2);
}

TEST_F(Temporaries, AQueueKeepsNoMoreThanItsBound) {
  Queue bounded =
      must(device.createQueue({.backend = {{"scratch_bytes", "1000000"}}}));
  int64_t before = countResidentBytes();
  call(bounded);
  EXPECT_LT(countResidentBytes() - before, rowBytes / 2);
  EXPECT_ERROR(device.createQueue({.backend = {{"scratch_bytes", "-1"}}}),
               "no number of bytes");
}

TEST_F(Memory, WhatIsNotFreedIsReleasedOnReturn) {
  // A loop passes the buffer on, so it has no lifetime that would free it.
  Kernel kernel = compile(R"(
    func.func @f(%n: index, %size: index) -> index {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %first = memref.alloc(%size) : memref<?xindex>
      %last = scf.for %i = %c0 to %n step %c1 iter_args(%old = %first) -> memref<?xindex> {
        %new = memref.alloc(%size) : memref<?xindex>
        memref.store %i, %new[%c0] : memref<?xindex>
        scf.yield %new : memref<?xindex>
      }
      %result = memref.load %last[%c0] : memref<?xindex>
      return %result : index
    })");
  int64_t result = 0;
  must(queue.call(kernel, {1000, 1000}, {&result}));
  int64_t before = countResidentBytes();
  for (int round = 0; round < 10; ++round)
    must(queue.call(kernel, {1000, 1000}, {&result}));
  EXPECT_EQ(result, 999);
  EXPECT_LT(countResidentBytes(), before + 4000000);
}

TEST_F(Memory, ImpossibleSizeFailsTheCall) {
  Kernel kernel = compile(scratch("memref.alloc(%size)", "?"));
  int64_t result = 0;
  EXPECT_THAT(errorOf(queue.call(kernel, {1, -1}, {&result})),
              HasSubstr("has a size of -1"));
  for (int64_t size : {int64_t{1} << 60, (int64_t{1} << 61) + 64})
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
