// What a module needs of a device, and the shapes of code that it can hold.

#include "lib/Support/Errors.h"
#include "multiramp/JIT.h"
#include "multiramp/Runtime.h"
#include "test/Unit/Results.h"
#include "test/Unit/Template.h"

#include <gmock/gmock.h>

#include <numeric>

namespace multiramp::test {
namespace {

using enum Feature;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// A kernel in which work-item `%i` has `%x`, its element of `%a`.
Source kernelOf(const std::string &type, const std::string &body) {
  return {fill(R"(
    gpu.module @kernels {
      gpu.func @kernel(%a: memref<?x$T>) kernel {
        %i = gpu.global_id x
        %x = memref.load %a[%i] : memref<?x$T>
        $body
        gpu.return
      }
    })",
               {{"$body", body}, {"$T", type}})};
}

std::vector<Feature> featuresOf(const std::string &type,
                                const std::string &body) {
  // A check would add the atomics with which it records a failure.
  Result<Artifact> artifact =
      JIT().compile(kernelOf(type, body), "vulkan", {.unchecked = true});
  if (!artifact) {
    ADD_FAILURE() << artifact.error().message;
    return {};
  }
  return artifact->kernels.front().features.list();
}

TEST(Features, FollowTheElementType) {
  auto ofSquaring = [](const std::string &type, const std::string &op) {
    return featuresOf(type, "%y = arith." + op + R"( %x, %x : $T
                             memref.store %y, %a[%i] : memref<?x$T>)");
  };
  EXPECT_THAT(ofSquaring("i64", "muli"), IsEmpty());
  EXPECT_THAT(ofSquaring("f32", "mulf"), IsEmpty());
  EXPECT_THAT(ofSquaring("i8", "muli"), ElementsAre(Int8, Storage8));
  EXPECT_THAT(ofSquaring("f16", "mulf"), ElementsAre(Float16, Storage16));
  EXPECT_THAT(ofSquaring("bf16", "mulf"), ElementsAre(Int16, Storage16));
  EXPECT_THAT(ofSquaring("f64", "mulf"), ElementsAre(Float64));
}

TEST(Features, MathInF32NeedsNone) {
  EXPECT_THAT(featuresOf("f32", R"(
    %y = math.sin %x : f32
    %z = math.powf %x, %y : f32
    %w = math.fma %x, %y, %z : f32
    memref.store %w, %a[%i] : memref<?xf32>)"),
              IsEmpty());
}

TEST(Features, NameAtomicsAndShuffles) {
  const char *atomic =
      "%y = memref.atomic_rmw addi %x, %a[%i] : ($T, memref<?x$T>) -> $T";
  EXPECT_THAT(featuresOf("i32", atomic), ElementsAre(Atomics32));
  EXPECT_THAT(featuresOf("i64", atomic), ElementsAre(BufferAtomics64));
  EXPECT_THAT(must(JIT().compile({R"(
    gpu.module @kernels {
      gpu.func @kernel(%x: i64)
          workgroup(%sum: memref<i64, #gpu.address_space<workgroup>>) kernel {
        memref.atomic_rmw addi %x, %sum[]
            : (i64, memref<i64, #gpu.address_space<workgroup>>) -> i64
        gpu.return
      }
    })"},
                                 "vulkan"))
                  .kernels.front()
                  .features.list(),
              ElementsAre(LocalAtomics64));
  EXPECT_THAT(featuresOf("i64", R"(
    %four = arith.constant 4 : i32
    %y, %valid = gpu.shuffle xor %x, %four, %four : i64
    memref.store %y, %a[%i] : memref<?xi64>)"),
              ElementsAre(Subgroups, Shuffle64));
}

/// Runs `body` on the numbers from 0 to 127.
Result<std::vector<int32_t>> runOnIota(const std::string &body) {
  std::vector<int32_t> numbers(128);
  std::iota(numbers.begin(), numbers.end(), 0);
  MULTIRAMP_LET(device, Device::open("vulkan"));
  MULTIRAMP_LET(queue, device.createQueue());
  MULTIRAMP_LET(kernel, JIT().compile(kernelOf("i32", body), device,
                                      {.unchecked = true}));
  MULTIRAMP_TRY(queue.launch(kernel, Grid::groups({2}, {64}), {numbers}));
  return numbers;
}

/// Each level stores its number, and goes deeper while `%x` is greater.
std::string nestedConditions(int depth) {
  std::string body;
  for (int level = 0; level < depth; ++level)
    body += fill(R"(
      %level$N = arith.constant $N : i32
      %deeper$N = arith.cmpi sgt, %x, %level$N : i32
      scf.if %deeper$N {
        memref.store %level$N, %a[%i] : memref<?xi32>)",
                 {{"$N", std::to_string(level)}});
  return body + std::string(depth, '}');
}

TEST(Nesting, RunsUpToTheLimit) {
  Result<std::vector<int32_t>> levels = runOnIota(nestedConditions(64));
  ASSERT_TRUE(levels) << levels.error().message;
  for (int x = 1; x < 128; ++x)
    EXPECT_EQ((*levels)[x], std::min(x - 1, 63));
}

TEST(Nesting, IsRefusedPastTheLimit) {
  Result<std::vector<int32_t>> levels = runOnIota(nestedConditions(65));
  ASSERT_FALSE(levels);
  EXPECT_THAT(levels.error().message, HasSubstr("nest more than 64 deep"));
}

TEST(Nesting, DoesNotGrowWithTheCasesOfASwitch) {
  std::string body = "scf.index_switch %i\n";
  for (int value = 0; value < 100; ++value)
    body += fill(
        R"(case $N {
      %negated = arith.constant $negated : i32
      memref.store %negated, %a[%i] : memref<?xi32>
      scf.yield
    })",
        {{"$negated", std::to_string(-value)}, {"$N", std::to_string(value)}});
  Result<std::vector<int32_t>> numbers = runOnIota(body + " default {}");
  ASSERT_TRUE(numbers) << numbers.error().message;
  for (int x = 0; x < 128; ++x)
    EXPECT_EQ((*numbers)[x], x < 100 ? -x : x);
}

} // namespace
} // namespace multiramp::test
