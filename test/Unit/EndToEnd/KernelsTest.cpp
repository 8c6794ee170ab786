// Runs every case of every file in test/Kernels on each device, and compares
// with the interpreter.

#include "multiramp/JIT.h"
#include "test/Unit/EndToEnd/Cases.h"
#include "test/Unit/Results.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <algorithm>

using namespace multiramp;
using namespace multiramp::test;

namespace {

class KernelsTest : public testing::TestWithParam<std::string> {
protected:
  static void SetUpTestSuite() {
    jit.emplace();
    for (const char *name : {"cpu", "vulkan"})
      devices.push_back(Device::open(name));
  }

  static void TearDownTestSuite() {
    devices.clear();
    jit.reset();
  }

  static inline std::optional<JIT> jit;
  static inline std::vector<Result<Device>> devices;
};

TEST_P(KernelsTest, MatchesTheInterpreter) {
  Source source = must(readKernel(GetParam()));
  std::vector<Case> cases = must(interpretCases(source));
  for (const Result<Device> &opened : devices) {
    Device device = must(opened);
    Kernel kernel = must(jit->compile(source, device));
    Result<void> outcome = runCases(device, kernel, cases);
    EXPECT_TRUE(outcome) << outcome.error().message;
  }
  Device cpu = must(devices.front());
  Kernel checked = must(jit->compile(source, cpu, {.checked = true}));
  Result<void> outcome = runCases(cpu, checked, cases);
  EXPECT_TRUE(outcome) << "in checked mode: " << outcome.error().message;
}

std::string describeLaunches(std::span<const Remark> remarks) {
  std::vector<std::string> launches;
  for (const Remark &remark : remarks) {
    if (remark.message.starts_with("launch runs as a grid that reduces"))
      launches.emplace_back("reducing grid");
    else if (remark.message.starts_with("launch runs as a grid"))
      launches.emplace_back("grid");
    else if (remark.message.starts_with("runs as one work-item:"))
      launches.emplace_back("one work-item");
    else if (remark.message.starts_with("runs as one group"))
      launches.emplace_back("one group");
  }
  return launches.empty() ? "none" : fmt::to_string(fmt::join(launches, ", "));
}

// One work-item gives the right result too, so only this test sees a grid that
// has been lost.
TEST_P(KernelsTest, HasTheLaunchesThatItStates) {
  Source source = must(readKernel(GetParam()));
  Kernel kernel = must(jit->compile(source, must(devices.back())));
  EXPECT_THAT(
      findLines(source.bytes, "LAUNCH"),
      testing::ElementsAre(describeLaunches(kernel.getArtifact().remarks)));
}

INSTANTIATE_TEST_SUITE_P(All, KernelsTest, testing::ValuesIn(findKernels()),
                         [](const auto &info) {
                           std::string name = info.param;
                           std::ranges::replace(name, '/', '_');
                           return name;
                         });

} // namespace
