// Builds programs for AArch64 and runs them under qemu-user.

#ifndef MULTIRAMP_TEST_UNIT_AARCH64_EMULATOR_H
#define MULTIRAMP_TEST_UNIT_AARCH64_EMULATOR_H

#include <string>
#include <vector>

namespace multiramp::test {

/// Compiles and links `inputs` with the C library alone. Gives Clang's status.
int buildForAArch64(const std::string &program,
                    const std::vector<std::string> &inputs);

struct EmulatedRun {
  int status;
  std::string output;
};

/// `cpu` is qemu's name for a processor.
EmulatedRun emulate(const std::string &program, const std::string &cpu,
                    const std::string &input = "");

} // namespace multiramp::test

#endif // MULTIRAMP_TEST_UNIT_AARCH64_EMULATOR_H
