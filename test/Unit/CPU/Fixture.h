#ifndef MULTIRAMP_TEST_UNIT_CPU_FIXTURE_H
#define MULTIRAMP_TEST_UNIT_CPU_FIXTURE_H

#include "multiramp/JIT.h"
#include "test/Unit/Results.h"
#include "test/Unit/Template.h"
#include "tools/Harness/Inputs.h"

#include <gmock/gmock.h>

#include <functional>

namespace multiramp::test {

using Edit = std::function<void(std::vector<tools::Input> &)>;

/// "host", and those of `names` that this processor can run.
std::vector<std::string> findRunnableTargets(std::vector<std::string> names);

/// Runs `text` on the CPU and in the interpreter, on the arguments that `words`
/// give as for ir-run and that `edit` may then change. Gives the error or the
/// difference, or "" if the outputs have the same bits.
std::string findDifference(const std::string &text,
                           const std::vector<std::string> &words,
                           const std::string &target = "host",
                           const Edit &edit = {});

/// For tests of the public API.
class OnCPU : public testing::Test {
protected:
  /// An empty kernel, and a failed test, if `text` does not compile.
  Kernel compile(const std::string &text);

  JIT jit{{.cache = false}};
  Device device = *Device::open("cpu");
  Queue queue = *device.createQueue();
};

} // namespace multiramp::test

#endif // MULTIRAMP_TEST_UNIT_CPU_FIXTURE_H
