// Runs every case of every file in test/Kernels on each device, and compares
// with the interpreter.

#include "lib/Support/Errors.h"
#include "lib/Support/Files.h"
#include "multiramp/JIT.h"
#include "test/Unit/EndToEnd/Cases.h"
#include "tools/Harness/DeviceCall.h"
#include "tools/Harness/Reference.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

using namespace multiramp;
using namespace multiramp::tools;
namespace fs = std::filesystem;

namespace {

std::vector<std::string> findKernels() {
  std::vector<std::string> paths;
  for (const auto &file : fs::recursive_directory_iterator(KERNELS_FOLDER))
    if (file.path().extension() == ".mlir")
      paths.push_back(file.path().lexically_relative(KERNELS_FOLDER));
  std::ranges::sort(paths);
  return paths;
}

struct Case {
  std::string line;
  std::vector<Input> inputs;
  std::vector<Output> expected;
};

Result<std::vector<Case>> interpretCases(const Source &source) {
  MULTIRAMP_LET(reference, Reference::load(source, ""));
  std::vector<Case> cases;
  for (const std::string &line : test::findLines(source.bytes, "CASE")) {
    MULTIRAMP_LET(inputs, test::makeInputs(reference.getSignature(), line));
    MULTIRAMP_LET(expected, reference.run(inputs));
    cases.push_back({line, std::move(inputs), std::move(expected)});
  }
  return cases;
}

Result<void> runCase(const Device &device, const Kernel &kernel,
                     const Case &example, Tolerance tolerance) {
  MULTIRAMP_LET(call, DeviceCall::prepare(device, kernel, example.inputs));
  MULTIRAMP_TRY(call.run());
  MULTIRAMP_LET(outputs, call.readOutputs());
  return compareOutputs(outputs, example.expected, tolerance);
}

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

  static void checkOn(const Device &device, const Source &source,
                      const std::vector<Case> &cases) {
    SCOPED_TRACE(device.getInfo().backend);
    Result<Kernel> kernel = jit->compile(source, device);
    ASSERT_TRUE(kernel) << kernel.error().message;
    Tolerance tolerance;
    for (const std::string &bound : test::findLines(source.bytes, "TOLERANCE"))
      tolerance.relative = std::stod(bound);
    for (const Case &example : cases) {
      Result<void> outcome = runCase(device, *kernel, example, tolerance);
      EXPECT_TRUE(outcome) << example.line << ": " << outcome.error().message;
    }
  }

  static inline std::optional<JIT> jit;
  static inline std::vector<Result<Device>> devices;
};

TEST_P(KernelsTest, MatchesTheInterpreter) {
  Result<std::string> text = readFile(KERNELS_FOLDER "/" + GetParam());
  ASSERT_TRUE(text) << text.error().message;
  Source source = {*text, GetParam()};
  Result<std::vector<Case>> cases = interpretCases(source);
  ASSERT_TRUE(cases) << cases.error().message;
  ASSERT_FALSE(cases->empty());
  for (const Result<Device> &device : devices) {
    ASSERT_TRUE(device) << device.error().message;
    checkOn(*device, source, *cases);
  }
}

INSTANTIATE_TEST_SUITE_P(All, KernelsTest, testing::ValuesIn(findKernels()),
                         [](const auto &info) {
                           std::string name =
                               fs::path(info.param).replace_extension();
                           std::ranges::replace(name, '/', '_');
                           return name;
                         });

} // namespace
