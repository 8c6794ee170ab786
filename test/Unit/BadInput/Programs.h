// Small programs of one signature, and running them beside the interpreter.

#ifndef MULTIRAMP_TEST_UNIT_BADINPUT_PROGRAMS_H
#define MULTIRAMP_TEST_UNIT_BADINPUT_PROGRAMS_H

#include "multiramp/JIT.h"
#include "test/Unit/Results.h"
#include "tools/Harness/Array.h"

#include <gmock/gmock.h>

namespace multiramp::test {

/// A function of `%x: $X`, `%a: $A`, `%n: index` and `%k: index`, in which $X
/// is `memref<?xi32>`, $A is `memref<?x?xi32>` and $V is `vector<4xi32>`. It
/// has the indices %c0, %c1, %c2 and %c4, and the i32 %one. `body` starts on
/// line 2, and `symbols` follow the function.
Source makeProgram(const std::string &body, const std::string &symbols = "");

/// Calls `source` with the values 0 to 7 as %x, and 0 to 23 as the 4x6 %a.
/// Without a device, the interpreter does.
Result<std::vector<tools::Output>> call(const Source &source,
                                        const Device *device, int64_t n,
                                        int64_t k,
                                        const CompileOptions &options = {});

/// Whether `device` leaves what the interpreter does.
testing::AssertionResult agrees(const Source &source, const Device &device,
                                int64_t n, int64_t k,
                                const CompileOptions &options = {});

/// For each back end. It skips those that have no device here.
class OnEachDevice : public testing::TestWithParam<std::string> {
protected:
  void SetUp() override {
    if (!device)
      GTEST_SKIP() << device.error().message;
  }

  Result<Device> device = Device::open(GetParam());
};

} // namespace multiramp::test

#endif // MULTIRAMP_TEST_UNIT_BADINPUT_PROGRAMS_H
