// Programs with the size of a model: their weights, and their parts.

#include "test/Unit/JIT/Fixture.h"
#include "test/Unit/Template.h"

#include "llvm/ADT/StringExtras.h"

using namespace multiramp;
using namespace multiramp::test;

namespace {

constexpr int kRows = 13, kDepth = 520, kColumns = 515;

/// Small integers, whose sums are exact.
std::vector<float> makeNumbers(int count, int period) {
  std::vector<float> numbers(count);
  for (int k = 0; k < count; ++k)
    numbers[k] = static_cast<float>(k % period - 3);
  return numbers;
}

/// `y += x * transpose(weights)`, with over 1 MiB of weights.
Source makeLayer(const std::vector<float> &weights) {
  llvm::StringRef bytes(reinterpret_cast<const char *>(weights.data()),
                        weights.size() * sizeof(float));
  return {fill(R"(
    memref.global "private" constant @w : $W = dense_resource<w>
    func.func @layer(%x: $X {llvm.noalias}, %y: $Y {llvm.noalias}) {
      %w = memref.get_global @w : $W
      %t = memref.transpose %w (j, k) -> (k, j) : $W to $T
      linalg.matmul ins(%x, %t : $X, $T) outs(%y : $Y)
      return
    }
    {-# dialect_resources: { builtin: { w: "0x04000000$BYTES" } } #-})",
               {{"$W", "memref<515x520xf32>"},
                {"$T", "memref<520x515xf32, strided<[1, 520]>>"},
                {"$X", "memref<13x520xf32>"},
                {"$Y", "memref<13x515xf32>"},
                {"$BYTES", llvm::toHex(bytes)}})};
}

TEST(Model, WeightsAreBytesBesideTheCode) {
  std::vector<float> weights = makeNumbers(kColumns * kDepth, 11);
  std::vector<float> x = makeNumbers(kRows * kDepth, 7);
  std::vector<float> expected(kRows * kColumns);
  for (int i = 0; i < kRows; ++i)
    for (int j = 0; j < kColumns; ++j)
      for (int k = 0; k < kDepth; ++k)
        expected[i * kColumns + j] +=
            x[i * kDepth + k] * weights[j * kDepth + k];

  Layout xLayout = {ElementType::F32, {kRows, kDepth}, {kDepth, 1}};
  Layout yLayout = {ElementType::F32, {kRows, kColumns}, {kColumns, 1}};
  for (std::string name : {"cpu", "vulkan"}) {
    Device device = must(Device::open(name));
    // The artifact outlives the source and the compiler.
    Artifact artifact =
        must(JIT({.cache = false})
                 .compile(makeLayer(weights), device.getInfo().target));
    ASSERT_EQ(artifact.globals.size(), 1U);
    EXPECT_LT(artifact.code.size() + artifact.hostProgram.size(), 200'000U);
    auto isPacked = [](const Remark &remark) {
      return remark.message.find("packed while compiling") != std::string::npos;
    };
    EXPECT_EQ(std::ranges::any_of(artifact.remarks, isPacked), name == "cpu");
    for (const Artifact &form :
         {artifact, must(Artifact::deserialize(artifact.serialize()))}) {
      Kernel kernel = must(JIT({.cache = false}).load(form, device));
      std::vector<float> y(expected.size());
      Queue queue = must(device.createQueue());
      must(queue.call(kernel, {{x.data(), xLayout}, {y.data(), yLayout}}));
      must(queue.sync());
      EXPECT_EQ(y, expected) << name;
    }
  }
}

TEST(Model, AnObjectFileHoldsItsWeights) {
  std::vector<float> weights = makeNumbers(kColumns * kDepth, 11);
  std::string object =
      must(JIT({.cache = false})
               .emit(makeLayer(weights), "host", OutputForm::Binary));
  EXPECT_GT(object.size(), weights.size() * sizeof(float));
}

constexpr int kNests = 24, kSteps = 130;

/// Nests that all differ, and that share a global.
Source makeChain() {
  std::string text = R"(
    memref.global "private" @shared : memref<4096xi32> = dense<1>
    func.func @chain(%n: index) -> i32 {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %x = memref.get_global @shared : memref<4096xi32>)";
  for (int nest = 0; nest < kNests; ++nest) {
    text += fill(R"(
      scf.parallel (%i) = (%c0) to (%n) step (%c1) {
        %k = arith.constant $K : i32
        %v0 = memref.load %x[%i] : memref<4096xi32>)",
                 {{"$K", std::to_string(2 * nest + 3)}});
    for (int step = 0; step < kSteps; ++step)
      text += fill(
          R"(
        %m$A = arith.muli %v$A, %k : i32
        %v$B = arith.xori %m$A, %v0 : i32)",
          {{"$A", std::to_string(step)}, {"$B", std::to_string(step + 1)}});
    text += fill(R"(
        memref.store %v$B, %x[%i] : memref<4096xi32>
      } {mr.vectorize = 4})",
                 {{"$B", std::to_string(kSteps)}});
  }
  return {text + R"(
      %first = memref.load %x[%c0] : memref<4096xi32>
      return %first : i32
    })"};
}

TEST(Model, ALongChainCompilesInParts) {
  size_t partsDone = 0, parts = 0;
  auto note = [&](const CompileProgress &progress) {
    if (progress.step == "generating code")
      std::tie(partsDone, parts) = std::pair(progress.done, progress.total);
  };
  JIT jit({.cache = false, .compileThreads = 3, .onProgress = note});
  Artifact artifact =
      must(jit.compile(makeChain(), "host", {.asWritten = true}));
  EXPECT_GT(parts, 2U);
  EXPECT_EQ(partsDone, parts);
  JIT serial({.cache = false, .compileThreads = 1});
  EXPECT_TRUE(artifact ==
              must(serial.compile(makeChain(), "host", {.asWritten = true})));

  uint32_t expected = 1;
  for (int nest = 0; nest < kNests; ++nest)
    for (uint32_t step = 0, start = expected; step < kSteps; ++step)
      expected = (expected * (2 * nest + 3)) ^ start;
  Device cpu = must(Device::open("cpu"));
  EXPECT_EQ(call(cpu, jit.load(artifact, cpu), {4096}),
            static_cast<int32_t>(expected));
}

} // namespace
