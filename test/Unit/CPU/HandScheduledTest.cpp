#include "test/Unit/CPU/Fixture.h"

using namespace multiramp;
using namespace multiramp::test;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

using HandScheduled = OnCPU;

TEST_F(HandScheduled, QueriesOnEveryAxis) {
  std::string queries;
  int column = 0;
  for (const char *query :
       {"thread_id", "block_id", "block_dim", "grid_dim", "global_id"})
    for (const char *axis : {"x", "y", "z"})
      queries +=
          fill("%v$N = gpu.$Q $A\n %k$N = arith.constant $N : index\n"
               "memref.store %v$N, %out[%z, %y, %x, %k$N] : "
               "memref<?x?x?x15xindex>\n",
               {{"$N", std::to_string(column++)}, {"$Q", query}, {"$A", axis}});
  std::string text = fill(R"(
    module attributes {gpu.container_module} {
      gpu.module @kernels {
        gpu.func @ids(%out: memref<?x?x?x15xindex>) kernel {
          %x = gpu.global_id x
          %y = gpu.global_id y
          %z = gpu.global_id z
          $QUERIES
          gpu.return
        }
      }
      func.func @f(%out: memref<?x?x?x15xindex>, %a: i32, %b: i32, %c: i32) {
        gpu.launch_func @kernels::@ids blocks in (%a, %b, %c)
            threads in (%c, %a, %b) : i32 args(%out : memref<?x?x?x15xindex>)
        return
      }
    })",
                          {{"$QUERIES", queries}});
  EXPECT_EQ(findDifference(text, {"zeros:15x6x10x15", "2", "3", "5"}), "");
}

constexpr const char *exchangeText = R"(
gpu.module @kernels {
  gpu.func @exchange(%data: memref<4xi32> {llvm.noalias})
      workgroup(%bytes: memref<5xi8, #gpu.address_space<workgroup>>,
                %words: memref<4xi32, #gpu.address_space<workgroup>>)
      private(%own: memref<1xi32, #gpu.address_space<private>>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c3 = arith.constant 3 : index
    %me = gpu.thread_id x
    %you = arith.subi %c3, %me : index
    %mine = memref.load %data[%me] : memref<4xi32>
    %byte = arith.trunci %mine : i32 to i8
    memref.store %mine, %own[%c0] : memref<1xi32, #gpu.address_space<private>>
    memref.store %mine, %words[%me] : memref<4xi32, #gpu.address_space<workgroup>>
    memref.store %byte, %bytes[%me] : memref<5xi8, #gpu.address_space<workgroup>>
    gpu.barrier
    %yours = memref.load %words[%you] : memref<4xi32, #gpu.address_space<workgroup>>
    memref.store %yours, %data[%you] : memref<4xi32>
    gpu.barrier
    %kept = memref.load %own[%c0] : memref<1xi32, #gpu.address_space<private>>
    %product = arith.muli %kept, %yours : i32
    %sum = arith.addi %product, %kept : i32
    memref.store %sum, %data[%me] : memref<4xi32>
    gpu.barrier
    %seen = memref.load %data[%you] : memref<4xi32>
    gpu.barrier
    memref.store %seen, %data[%me] : memref<4xi32>
    gpu.return
  }
})";

TEST_F(HandScheduled, BarriersOrderLocalAndGlobalMemory) {
  Kernel kernel = compile(exchangeText);
  std::vector<int32_t> data = {1, 2, 3, 4};
  ASSERT_EQ(errorOf(queue.launch(kernel, Grid::ndrange({4}), {data})), "");
  EXPECT_THAT(data, ElementsAre(8, 9, 8, 5));
}

TEST_F(HandScheduled, ArtifactDescribesTheKernel) {
  Result<Artifact> artifact = jit.compile({exchangeText}, "host");
  ASSERT_EQ(errorOf(artifact), "");
  EXPECT_EQ(artifact->kind, EntryKind::Grid);
  ASSERT_EQ(artifact->kernels.size(), 1U);
  EXPECT_EQ(artifact->kernels[0].groupSize, (Size3{4, 1, 1}));
  EXPECT_EQ(artifact->kernels[0].localBytes, 32U);
  EXPECT_TRUE(artifact->kernels[0].hasBarriers);
}

TEST_F(HandScheduled, SubgroupsAreRefusedByName) {
  EXPECT_THAT(
      errorOf(jit.compile({R"(
    gpu.module @kernels {
      gpu.func @k(%out: memref<index>) kernel {
        %lane = gpu.lane_id
        memref.store %lane, %out[] : memref<index>
        gpu.return
      }
    })"},
                          device)),
      HasSubstr("4:17: 'gpu.lane_id' op needs the feature 'subgroups'"));
}

} // namespace
