// The comment lines that describe a file in test/Kernels:
//
//   // CASE: one word for each parameter. The words are those of ir-run, and
//            also negative:SHAPE, nan:SHAPE (one NaN among numbers), wide:SHAPE
//            (floats whose sum depends on the order) and below:K:SHAPE.
//   // TOLERANCE: a relative bound for floats; without it they must be equal.
//   // LAUNCH: the launches on a GPU, in order and separated by commas. Each is
//            "grid", "reducing grid", "one group" or "one work-item"; "none"
//            means that the host does all the work.

#ifndef MULTIRAMP_TEST_UNIT_ENDTOEND_CASES_H
#define MULTIRAMP_TEST_UNIT_ENDTOEND_CASES_H

#include "multiramp/Device.h"
#include "multiramp/Source.h"
#include "tools/Harness/Compare.h"

namespace multiramp::test {

struct Case {
  std::string line;
  std::vector<tools::Input> inputs;
  /// From the interpreter.
  std::vector<tools::Output> expected;
  tools::Tolerance tolerance;
};

// These need the compiler's libraries.

/// The path of each file, from test/Kernels and without ".mlir".
std::vector<std::string> findKernels();
Result<Source> readKernel(const std::string &name);
/// What follows "// KEY: " on each line that starts so.
std::vector<std::string> findLines(const std::string &text,
                                   const std::string &key);
/// At least one.
Result<std::vector<Case>> interpretCases(const Source &source);

/// An error for the first case that fails. This needs only the runtime.
Result<void> runCases(const Device &device, const Kernel &kernel,
                      std::span<const Case> cases);

} // namespace multiramp::test

#endif // MULTIRAMP_TEST_UNIT_ENDTOEND_CASES_H
