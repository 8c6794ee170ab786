// Artifacts of each format, as the release that introduced it wrote them. Every
// release must open and run them, so a failure is never fixed by remaking one.

#include "lib/Support/Files.h"
#include "multiramp/JIT.h"
#include "test/Unit/Results.h"

#include <algorithm>

namespace multiramp::test {
namespace {

class KeptArtifact
    : public testing::TestWithParam<std::tuple<uint32_t, std::string>> {
protected:
  bool isForCpu() const { return backend == "cpu"; }

  uint32_t format = std::get<0>(GetParam());
  std::string backend = std::get<1>(GetParam());
  std::string bytes =
      must(readFile(MULTIRAMP_FIXTURES "/format-" + std::to_string(format) +
                    "-" + backend + ".mra"));
  Artifact artifact = must(Artifact::deserialize(bytes));
};

INSTANTIATE_TEST_SUITE_P(
    , KeptArtifact,
    testing::Combine(testing::Range(1U, Artifact::kFormatVersion + 1),
                     testing::Values("cpu", "vulkan")),
    [](const auto &info) {
      return std::get<1>(info.param) + std::to_string(std::get<0>(info.param));
    });

TEST_P(KeptArtifact, OpensWhole) {
  EXPECT_EQ(artifact.backend, backend);
  EXPECT_EQ(artifact.target, isForCpu() ? "x86-64" : "vulkan");
  EXPECT_EQ(artifact.kind, EntryKind::Function);
  EXPECT_EQ(artifact.kernels.empty(), isForCpu());
  EXPECT_EQ(artifact.hostProgram.empty(), isForCpu());

  using enum ElementType;
  Signature signature = {
      {Parameter::scalar("rounds", Index),
       {"weights", F32, true, {3}, {}, Access::Read, true},
       {"rows", I32, true, {kDynamic, 3}, {kDynamic, 1}, Access::Read},
       {"out", F32, true, {kDynamic}, {}, Access::ReadWrite}},
      {I32}};
  EXPECT_EQ(artifact.signature, signature);

  auto request = std::ranges::find(artifact.remarks, RemarkKind::Vectorized,
                                   &Remark::kind);
  ASSERT_NE(request, artifact.remarks.end());
  EXPECT_EQ(request->location, (SourceLocation{"fixture.mlir", 8, 3}));
  EXPECT_TRUE(request->message.starts_with("vectorized with"));

  bool hasEstimates =
      std::ranges::any_of(artifact.kernels, [](const GridKernel &kernel) {
        return !kernel.workEstimate.empty();
      });
  EXPECT_EQ(hasEstimates, format >= 2 && !isForCpu());

  // A format only appends fields, so the bytes after the header are written
  // back as they were. That shows that nothing is lost.
  constexpr size_t headerBytes = 16;
  EXPECT_EQ(
      artifact.serialize().substr(headerBytes, bytes.size() - headerBytes),
      bytes.substr(headerBytes));
  if (format == Artifact::kFormatVersion) {
    EXPECT_EQ(artifact.serialize(), bytes);
  }
}

TEST_P(KeptArtifact, Runs) {
#ifndef __x86_64__
  if (isForCpu())
    GTEST_SKIP() << "the code is for x86-64";
#endif
  Device device = must(Device::open(backend));
  Queue queue = must(device.createQueue());
  Kernel kernel = must(JIT().load(artifact, device));

  // Enough rows for the CPU to ask for threads.
  constexpr int64_t count = 50001;
  const std::vector<float> weights = {1, 2, 4};
  Ints rows = iota(4 * count, -2 * count);
  Layout padded = {ElementType::I32, {count, 3}, {4, 1}};
  std::vector<float> out(count, 1), expected;
  for (int64_t i = 0; i < count; ++i)
    expected.push_back(1 + 2 * (7 * rows[4 * i] + 10));
  int32_t total = 0;
  must(queue.call(kernel, {2, weights, {rows.data(), padded}, out}, {&total}));
  EXPECT_EQ(out, expected);
  EXPECT_EQ(total, -2 * count);

  out.pop_back();
  EXPECT_ERROR(
      queue.call(kernel, {2, weights, {rows.data(), padded}, out}, {&total}),
      "has size 50000");
}

TEST_P(KeptArtifact, AnotherBackEndRefusesItByName) {
  Device other = must(Device::open(isForCpu() ? "vulkan" : "cpu"));
  Result<Kernel> loaded = JIT().load(artifact, other);
  EXPECT_ERROR(loaded, "cpu");
  EXPECT_ERROR(loaded, "vulkan");
}

TEST_P(KeptArtifact, ANewerFormatIsRefusedByName) {
  constexpr size_t versionOffset = 8;
  ASSERT_EQ(bytes[versionOffset], static_cast<char>(format));
  bytes[versionOffset] = 99;
  EXPECT_ERROR(Artifact::deserialize(bytes), "has format 99");
}

TEST(Format, AKeptKernelReportsItsCheck) {
  Device device = must(Device::open("vulkan"));
  Kernel kernel = must(device.load(
      must(Artifact::load(MULTIRAMP_FIXTURES "/format-3-check.mra"))));
  Queue queue = must(device.createQueue());
  Ints data = {1, 0};
  must(queue.launch(kernel, Grid::groups({1}, {1}), {data}));
  EXPECT_ERROR(queue.launch(kernel, Grid::groups({1}, {2}), {data}),
               "element 1 is zero");
}

TEST(Format, AKeptFunctionReturnsAnArrayAndTimesItsNest) {
  for (std::string backend : {"vulkan", "cpu"}) {
#ifndef __x86_64__
    if (backend == "cpu")
      continue;
#endif
    Device device = must(Device::open(backend));
    Queue queue = must(device.createQueue());
    Kernel kernel = must(
        JIT().load(must(Artifact::load(MULTIRAMP_FIXTURES "/format-4-returns-" +
                                       backend + ".mra")),
                   device));
    int64_t count = 0;
    Buffer pairs;
    bool flag = false;
    must(queue.call(kernel, {Ints{7, 9}}, {&count, &pairs, &flag}));
    EXPECT_EQ(count, 2);
    EXPECT_EQ(readInts(pairs), (Ints{7, 7, 9, 9}));
    EXPECT_TRUE(flag);
    std::vector<NestTime> nests = queue.takeProfile();
    ASSERT_EQ(nests.size(), 1U);
    EXPECT_EQ(nests[0].location, (SourceLocation{"returns.mlir", 8, 3}));
  }
}

TEST(Format, AnotherProcessorRefusesAnArtifactByName) {
#ifdef __x86_64__
  constexpr const char *target = "neoverse-n1";
#else
  constexpr const char *target = "x86-64-v3";
#endif
  JIT jit;
  Artifact artifact = must(jit.compile({"func.func @f() { return }"}, target));
  EXPECT_ERROR(jit.load(artifact, must(Device::open("cpu"))), target);
}

} // namespace
} // namespace multiramp::test
