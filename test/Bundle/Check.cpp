// The program in a bundle. It runs the conformance suite, the kernels and the
// fuzzer on each GPU, and then measures it.

#include "test/Bundle/Bundle.h"

#include <fmt/core.h>

#include <algorithm>

namespace multiramp::test {
namespace {

constexpr const char *usage =
    "usage: run [--small] [--gtest_...] [DEVICE...]\n\n"
    "Checks and measures each DEVICE, as in cuda, hip:1 or vulkan; by default\n"
    "every GPU. With --small, the fuzzer and the benchmark only show that\n"
    "they work.\n";

// GoogleTest makes its tests from these, after `main` has set them.
std::optional<Bundle> bundle;
std::vector<std::string> deviceNames;
bool isSmall = false;

std::string toIdentifier(std::string name) {
  std::ranges::replace(name, '/', '_');
  std::ranges::replace(name, ':', '_');
  return name;
}

std::vector<Subject> getSubjects() {
  auto load = [](const TestKernel &kernel, const Device &device) {
    return bundle->load(getArtifactName(kernel), device);
  };
  std::vector<Subject> subjects;
  subjects.reserve(deviceNames.size());
  for (const std::string &name : deviceNames)
    subjects.push_back(
        {toIdentifier(name), [=] { return Device::open(name); }, load});
  return subjects;
}

INSTANTIATE_TEST_SUITE_P(, Conformance, testing::ValuesIn(getSubjects()),
                         testing::PrintToStringParamName());

class Kernels : public testing::TestWithParam<Subject> {};

TEST_P(Kernels, MatchTheInterpreter) {
  Device device = must(GetParam().open());
  std::vector<std::string> names = bundle->listKernels();
  ASSERT_FALSE(names.empty());
  for (const std::string &name : names) {
    Result<Kernel> kernel = bundle->load(name, device);
    Result<void> outcome =
        kernel ? runCases(device, *kernel, must(bundle->getCases(name)))
               : kernel.error();
    EXPECT_TRUE(outcome) << name << ": " << outcome.error().message;
  }
}

INSTANTIATE_TEST_SUITE_P(, Kernels, testing::ValuesIn(getSubjects()),
                         testing::PrintToStringParamName());

TEST(Fuzzer, FindsNoDifference) {
  for (const std::string &name : deviceNames)
    for (const char *mode : {"--seed=1", "--programs", "--tiles"})
      must(runProgram({bundle->getPath("ir-fuzz"), "--device=" + name, mode,
                       "--shrink=50", isSmall ? "--count=1" : "--count=40"}));
}

std::vector<std::string> findGPUs() {
  std::vector<std::string> names;
  for (const DeviceInfo &device : Device::list())
    if (device.backend != "cpu")
      names.push_back(fmt::format("{}:{}", device.backend, device.index));
  return names;
}

int fail(const std::string &message) {
  fmt::print(stderr, "error: {}\n", message);
  return 1;
}

int checkAndMeasure(int argc, char **argv) {
  bundle.emplace(std::filesystem::absolute(argv[0]).parent_path());
  for (std::string_view word : std::span(argv, argc).subspan(1)) {
    if (word == "--small")
      isSmall = true;
    else if (!word.starts_with("-"))
      deviceNames.emplace_back(word);
    else if (!word.starts_with("--gtest_"))
      return fail(fmt::format("unknown flag '{}'\n{}", word, usage));
  }
  if (deviceNames.empty())
    deviceNames = findGPUs();
  if (deviceNames.empty())
    return fail("this machine has no CUDA, HIP or Vulkan device");
  std::vector<Device> devices;
  for (const std::string &name : deviceNames) {
    Result<Device> device = Device::open(name);
    if (!device)
      return fail(device.error().message);
    devices.push_back(*device);
  }

  GTEST_FLAG_SET(brief, true);
  testing::InitGoogleTest(&argc, argv);
  int status = RUN_ALL_TESTS();
  for (const Device &device : devices)
    for (auto measure : {measureDevice, measureKernels})
      if (Result<void> done = measure(*bundle, device, isSmall); !done)
        status = fail(done.error().message);
  return status;
}

} // namespace
} // namespace multiramp::test

int main(int argc, char **argv) {
  return multiramp::test::checkAndMeasure(argc, argv);
}
