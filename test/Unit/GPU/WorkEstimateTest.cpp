// The work that the compiler estimates for a launch, and the batches that it
// leads to.

#include "lib/Runtime/HostProgram/WorkEstimate.h"
#include "multiramp/JIT.h"
#include "test/Unit/Results.h"
#include "test/Unit/Template.h"

namespace multiramp::test {
namespace {

constexpr int64_t kUnknown = host::WorkEstimate::kUnknownTripCount;

/// A kernel with `body`, in which `$work` is a statement that cannot be
/// removed.
Source kernelOf(const std::string &body) {
  return {fill(R"(
    gpu.module @kernels {
      gpu.func @kernel(%n: index, %a: memref<?xi64>, %narrow: i32) kernel {
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %c4 = arith.constant 4 : index
        %one = arith.constant 1 : i64
        %id = gpu.global_id x
        $body
        gpu.return
      }
    })",
               {{"$body", body},
                {"$work", "memref.atomic_rmw addi %one, %a[%id] : "
                          "(i64, memref<?xi64>) -> i64"}})};
}

/// For 32 groups of 64, with `%n` = 10,000, 300 elements and `%narrow` = -70.
int64_t stepsOf(const std::string &body, const char *target = "vulkan") {
  Artifact artifact = must(JIT().compile(kernelOf(body), target));
  const int64_t arguments[] = {10'000, 0, 300, uint32_t{0} - 70};
  std::vector<host::WorkInterval> scratch;
  return must(host::WorkEstimate::decode(artifact.kernels.at(0)))
             .evaluate({32}, {64}, std::as_bytes(std::span(arguments)),
                       scratch) /
         (32 * 64);
}

TEST(WorkEstimate, AKernelWithoutLoopsIsOneStep) {
  EXPECT_EQ(stepsOf("$work"), 1);
}

TEST(WorkEstimate, FollowsArgumentsOnEveryGpu) {
  for (const char *target : {"vulkan", "sm_90", "gfx942"})
    EXPECT_EQ(stepsOf("scf.for %i = %c1 to %n step %c4 { $work }", target),
              2500);
}

TEST(WorkEstimate, FollowsSizesAndNarrowArguments) {
  EXPECT_EQ(stepsOf(R"(%size = memref.dim %a, %c0 : memref<?xi64>
                       %first = arith.index_cast %narrow : i32 to index
                       scf.for %i = %first to %size step %c1 { $work })"),
            370);
}

TEST(WorkEstimate, AnEmptyLoopAddsNothing) {
  EXPECT_EQ(stepsOf("scf.for %i = %n to %c4 step %c1 { $work }"), 1);
}

TEST(WorkEstimate, NestsMultiplyAndSequencesAdd) {
  EXPECT_EQ(stepsOf(R"(scf.for %i = %c0 to %n step %c4 {
                         scf.for %j = %c0 to %n step %c1 { $work }
                         scf.for %j = %c0 to %n step %c4 { $work }
                       })"),
            2500 * 12'500);
}

TEST(WorkEstimate, TakesTheLongerBranch) {
  EXPECT_EQ(stepsOf(R"(%isEarly = arith.cmpi ult, %id, %c4 : index
                       scf.if %isEarly {
                         scf.for %j = %c0 to %n step %c4 { $work }
                       } else {
                         scf.for %j = %c0 to %n step %c1 { $work }
                       })"),
            10'000);
}

TEST(WorkEstimate, AGridStrideLoopIsSharedOut) {
  EXPECT_EQ(stepsOf(R"(%groups = gpu.grid_dim x
                       %size = gpu.block_dim x
                       %items = arith.muli %groups, %size : index
                       scf.for %i = %id to %n step %items { $work })"),
            5);
}

TEST(WorkEstimate, ATriangleCountsItsLongestRow) {
  EXPECT_EQ(stepsOf("scf.for %i = %c0 to %id step %c1 { $work }"), 2047);
}

TEST(WorkEstimate, ABlockIsNoLongerThanItsSize) {
  EXPECT_EQ(stepsOf(R"(%first = arith.muli %id, %c4 : index
                       %full = arith.addi %first, %c4 : index
                       %end = arith.minsi %full, %n : index
                       scf.for %i = %first to %end step %c1 { $work })"),
            4);
}

TEST(WorkEstimate, ARemainderIsShort) {
  EXPECT_EQ(stepsOf(R"(%whole = arith.divui %n, %c4 : index
                       %first = arith.muli %whole, %c4 : index
                       scf.for %i = %first to %n step %c1 { $work })"),
            3);
}

TEST(WorkEstimate, LoopsThatDataDecideCountAsLong) {
  EXPECT_EQ(stepsOf(R"(%bits = memref.load %a[%c0] : memref<?xi64>
                       %end = arith.index_cast %bits : i64 to index
                       scf.for %i = %c0 to %end step %c1 { $work })"),
            kUnknown);
  EXPECT_EQ(stepsOf(R"(scf.while : () -> () {
                         %old = $work
                         %more = arith.cmpi slt, %old, %one : i64
                         scf.condition(%more)
                       } do {
                         scf.yield
                       })"),
            kUnknown);
}

TEST(WorkEstimate, ACountingWhileLoopIncludesTheRunsThatItSkips) {
  EXPECT_EQ(stepsOf(R"(%last = scf.while (%i = %c4) : (index) -> index {
                         %more = arith.cmpi slt, %i, %n : index
                         scf.condition(%more) %i : index
                       } do {
                       ^bb0(%i: index):
                         %bits = memref.load %a[%i] : memref<?xi64>
                         %end = arith.index_cast %bits : i64 to index
                         scf.for %j = %i to %end step %c1 { $work }
                         scf.yield %end : index
                       })"),
            9996);
}

TEST(WorkEstimate, AClampedBoundIsKnownAgain) {
  EXPECT_EQ(stepsOf(R"(%bits = memref.load %a[%c0] : memref<?xi64>
                       %loaded = arith.index_cast %bits : i64 to index
                       %end = arith.minsi %loaded, %n : index
                       scf.for %i = %c0 to %end step %c4 { $work })"),
            2500);
}

TEST(WorkEstimate, DoesNotWrap) {
  std::string body = "$work";
  for (const char *counter : {"%i", "%j", "%k", "%l", "%m"})
    body = fill("scf.for $counter = %c0 to %n step %c1 { $inner }",
                {{"$counter", counter}, {"$inner", body}});
  EXPECT_EQ(stepsOf(body), (int64_t{1} << 62) / (32 * 64));
}

TEST(WorkEstimate, IsVerifiedOnLoading) {
  using enum host::WorkNode::Kind;
  // Without checks, the argument block ends at byte 28.
  Artifact artifact =
      must(JIT().compile(kernelOf("$work"), "vulkan", {.unchecked = true}));
  auto verifyWith = [&](host::WorkNode node) {
    artifact.kernels[0].workEstimate =
        host::WorkEstimate{{{Constant}, node}}.encode();
    return artifact.verify();
  };
  must(verifyWith({Argument, 24, 4}));
  for (host::WorkNode node : {host::WorkNode{Argument, 24, 8},
                              {Argument, UINT32_MAX, 1},
                              {Argument, 0, 9},
                              {GroupSize, 3},
                              {Add, 0, 1}})
    EXPECT_ERROR(verifyWith(node), "work estimate of kernel 'kernel'");
}

// The vectorizer adds loops for full and partial tiles, with bounds that depend
// on the work-item.
TEST(BatchesByWork, TheRemaindersOfTilesAreShort) {
  Device device = must(Device::open("vulkan"));
  Queue queue = must(device.createQueue());
  Kernel kernel = must(JIT().compile({R"(
    func.func @product(%n: index, %a: memref<?x?xi32> {llvm.noalias},
                       %c: memref<?x?xi32> {llvm.noalias}) {
      affine.parallel (%i, %j) = (0, 0) to (symbol(%n), symbol(%n)) {
        %zero = arith.constant 0 : i32
        %dot = affine.for %k = 0 to %n iter_args(%sum = %zero) -> i32 {
          %x = affine.load %a[%i, %k] : memref<?x?xi32>
          %y = affine.load %a[%k, %j] : memref<?x?xi32>
          %product = arith.muli %x, %y : i32
          %next = arith.addi %sum, %product : i32
          affine.yield %next : i32
        }
        affine.store %dot, %c[%i, %j] : memref<?x?xi32>
      } {mr.vectorize = [4, 4]}
      return
    })"},
                                     device));
  constexpr int64_t n = 50;
  Buffer a = must(device.allocate(ElementType::I32, {n, n}));
  Buffer c = must(device.allocate(ElementType::I32, {n, n}));
  must(a.write(Ints(n * n, 2)));
  for (int call = 0; call < 50; ++call)
    must(queue.call(kernel, {n, a, c}));
  EXPECT_EQ(readInts(c), Ints(n * n, 4 * n));
  EXPECT_EQ(queue.getStatistics().submits, 1);
}

// The host chooses the size of a team, and passes its logarithm.
TEST(BatchesByWork, ATeamSharesItsLoop) {
  Device device = must(Device::open("vulkan"));
  Queue queue = must(device.createQueue());
  constexpr int64_t n = 1024;
  Buffer a = must(device.allocate(ElementType::I32, {n, n}));
  Buffer sums = must(device.allocate(ElementType::I32, {n}));
  for (const char *subscripts : {"%i, %k", "%k, %i"}) {
    Kernel kernel = must(JIT().compile({fill(R"(
      func.func @sums(%n: index, %a: memref<?x?xi32> {llvm.noalias},
                      %sums: memref<?xi32> {llvm.noalias}) {
        affine.for %i = 0 to %n {
          %zero = arith.constant 0 : i32
          %total = affine.for %k = 0 to %n iter_args(%sum = %zero) -> i32 {
            %x = affine.load %a[$subscripts] : memref<?x?xi32>
            %next = arith.addi %sum, %x : i32
            affine.yield %next : i32
          }
          affine.store %total, %sums[%i] : memref<?xi32>
        }
        return
      })",
                                             {{"$subscripts", subscripts}})},
                                       device));
    must(a.write(Ints(n * n, 2)));
    int64_t before = queue.getStatistics().submits;
    for (int call = 0; call < 10; ++call)
      must(queue.call(kernel, {n, a, sums}));
    EXPECT_EQ(readInts(sums), Ints(n, 2 * n));
    EXPECT_EQ(queue.getStatistics().submits - before, 1) << subscripts;
  }
}

/// Calls a function of eight work-items and `rounds` iterations 200 times.
int64_t countSubmits(int32_t rounds) {
  Device device = must(Device::open("vulkan"));
  Queue queue = must(device.createQueue());
  Kernel kernel = must(JIT().compile({R"(
    func.func @spin(%rounds: index, %a: memref<8xi32>) {
      %three = arith.constant 3 : i32
      affine.parallel (%i) = (0) to (8) {
        %first = affine.load %a[%i] : memref<8xi32>
        %last = affine.for %j = 0 to %rounds iter_args(%x = %first) -> i32 {
          %square = arith.muli %x, %x : i32
          %next = arith.addi %square, %three : i32
          affine.yield %next : i32
        }
        affine.store %last, %a[%i] : memref<8xi32>
      }
      return
    })"},
                                     device));
  Buffer a = must(device.upload(Ints(8)));
  for (int call = 0; call < 200; ++call)
    must(queue.call(kernel, {rounds, a}));
  uint32_t expected = 0;
  for (int32_t round = 0; round < 200 * rounds; ++round)
    expected = expected * expected + 3;
  EXPECT_EQ(readInts(a), Ints(8, static_cast<int32_t>(expected)));
  return queue.getStatistics().submits;
}

TEST(BatchesByWork, ShortLaunchesShareASubmit) {
  EXPECT_EQ(countSubmits(10), 1);
}

// A launch counts as 1,024 work-items of 15,000 steps, and nine fill a batch.
TEST(BatchesByWork, LongLaunchesOfFewItemsDoNot) {
  EXPECT_EQ(countSubmits(15'000), 23);
}

} // namespace
} // namespace multiramp::test
