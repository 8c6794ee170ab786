// Launches, and the work-items of a gpu.func.

#include "test/Unit/Interpreter/Fixture.h"

namespace multiramp::interp {
namespace {

/// Launches two groups of 3x2 items, in sub-groups of four. The body sees its
/// number in the group as %n and %i, and defines the i32 %r that it stores.
Outcome launch(llvm::StringRef body) {
  std::vector<int32_t> out(12);
  Outcome outcome = interpret(llvm::formatv(R"(
    !shared = memref<6xi32, #gpu.address_space<workgroup>>
    module attributes {{gpu.container_module} {{
      gpu.module @kernels {{
        gpu.func @kernel(%out: memref<2x6xi32>) workgroup(%shared: !shared)
            kernel {{
          %x = gpu.thread_id x
          %y = gpu.thread_id y
          %width = gpu.block_dim x
          %group = gpu.block_id z
          %i = affine.linearize_index [%y, %x] by (%width) : index
          %n = arith.index_cast %i : index to i32
          {0}
          memref.store %r, %out[%group, %i] : memref<2x6xi32>
          gpu.return
        }
      }
      func.func @main(%out: memref<2x6xi32>) {{
        %c1 = arith.constant 1 : index
        %c2 = arith.constant 2 : index
        %c3 = arith.constant 3 : index
        gpu.launch_func @kernels::@kernel blocks in (%c1, %c1, %c2)
            threads in (%c3, %c2, %c1) args(%out : memref<2x6xi32>)
        return
      }
    })",
                                            body)
                                  .str(),
                              {arrayOf(out, {2, 6})}, {.subgroupSize = 4});
  outcome.results.assign(out.begin(), out.end());
  return outcome;
}

TEST(Kernel, Ids) {
  EXPECT_THAT(launch(R"(
      %z = gpu.global_id z
      %lane = gpu.lane_id
      %sub = gpu.subgroup_id : index
      %all = affine.linearize_index [%z, %sub, %lane] by (10, 10) : index
      %r = arith.index_cast %all : index to i32)")
                  .results,
              ElementsAre(0, 1, 2, 3, 10, 11, 100, 101, 102, 103, 110, 111));
}

std::string reversal(llvm::StringRef barrier) {
  return llvm::formatv(R"(
      memref.store %n, %shared[%i] : !shared
      {0}
      %j = affine.apply affine_map<(d) -> (5 - d)>(%i)
      %r = memref.load %shared[%j] : !shared)",
                       barrier);
}

TEST(Kernel, ABarrierOrdersGroupMemory) {
  EXPECT_THAT(launch(reversal("gpu.barrier")).results,
              ElementsAre(5, 4, 3, 2, 1, 0, 5, 4, 3, 2, 1, 0));
  EXPECT_THAT(launch(reversal("")).results,
              ElementsAre(0, 0, 0, 2, 1, 0, 0, 0, 0, 2, 1, 0));
}

TEST(Kernel, ADivergentBarrierIsReported) {
  EXPECT_THAT(launch(reversal("%odd = arith.trunci %n : i32 to i1 "
                              "scf.if %odd { gpu.barrier }") +
                     "\ngpu.barrier")
                  .error,
              HasSubstr("'gpu.barrier' is not reached by all"));
}

TEST(Kernel, ShufflesStayInTheSubgroup) {
  EXPECT_THAT(launch(R"(
      %one = arith.constant 1 : i32
      %four = arith.constant 4 : i32
      %up, %valid = gpu.shuffle up %n, %one, %four : i32
      %r = arith.select %valid, %up, %four : i32)")
                  .results,
              ElementsAre(4, 0, 1, 2, 4, 4, 4, 0, 1, 2, 4, 4));
}

TEST(Kernel, ShufflesDownAndByIndex) {
  EXPECT_THAT(launch(R"(
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %four = arith.constant 4 : i32
      %next, %0 = gpu.shuffle down %n, %one, %four : i32
      %r, %1 = gpu.shuffle idx %next, %zero, %four : i32)")
                  .results,
              ElementsAre(1, 1, 1, 1, 5, 5, 1, 1, 1, 1, 5, 5));
}

TEST(Kernel, SubgroupsAreCountedUpwards) {
  EXPECT_THAT(launch(R"(
      %size = gpu.subgroup_size : index
      %count = gpu.num_subgroups : index
      %both = affine.linearize_index [%count, %size] by (10) : index
      %r = arith.index_cast %both : index to i32)")
                  .results,
              testing::Each(24));
}

TEST(Kernel, TheLastSubgroupIsPartial) {
  EXPECT_THAT(launch(R"(
      memref.store %n, %shared[%i] : !shared
      mr.subgroup_barrier
      %items = mr.subgroup_items : index
      %last = affine.apply affine_map<(d, n) -> (d - d mod 4 + n - 1)>(%i, %items)
      %r = memref.load %shared[%last] : !shared)")
                  .results,
              ElementsAre(3, 3, 3, 3, 5, 5, 3, 3, 3, 3, 5, 5));
}

constexpr llvm::StringLiteral kTiles = R"(
  func.func private @body(%a: memref<?xi32>, %first: index, %last: index) {
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0 : i32
    scf.for %i = %first to %last step %c1 {
      %n = arith.index_cast %i : index to i32
      %old = mr.compare_and_swap %a[%i], %zero, %n : memref<?xi32>
    }
    return
  }
  func.func @main(%a: memref<?xi32>, %tiles: index) {
    %c0 = arith.constant 0 : index
    %size = memref.dim %a, %c0 : memref<?xi32>
    %fits = arith.cmpi sle, %tiles, %size : index
    mr.check %fits, "{{size {}} is less than {}"(%size, %tiles)
    mr.launch @body(%a : memref<?xi32>) tiles(%tiles) work(%c0)
    return
  })";

TEST(Launch, CoversItsTiles) {
  std::vector<int32_t> elements = {0, 0, 9, 0, 0, 0, 0, 0};
  resultsOf(kTiles, {arrayOf(elements), scalar(7)});
  EXPECT_THAT(elements, ElementsAre(0, 1, 9, 3, 4, 5, 6, 0));
}

TEST(Launch, AFailedCheckGivesItsMessage) {
  std::vector<int32_t> elements(2);
  EXPECT_THAT(interpret(kTiles, {arrayOf(elements), scalar(7)}).error,
              HasSubstr("{size 2} is less than 7"));
}

} // namespace
} // namespace multiramp::interp
