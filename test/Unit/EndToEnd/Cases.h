// The comment lines that describe a file in test/Kernels:
//
//   // CASE: one word for each parameter. The words are those of ir-run, and
//            also negative:SHAPE, nan:SHAPE (one NaN among numbers), wide:SHAPE
//            (floats whose sum depends on the order) and below:K:SHAPE.
//   // TOLERANCE: a relative bound for floats; without it they must be equal.

#ifndef MULTIRAMP_TEST_UNIT_ENDTOEND_CASES_H
#define MULTIRAMP_TEST_UNIT_ENDTOEND_CASES_H

#include "tools/Harness/Inputs.h"

namespace multiramp::test {

/// What follows "// KEY: " on each line that starts so.
std::vector<std::string> findLines(const std::string &text,
                                   const std::string &key);

Result<std::vector<tools::Input>> makeInputs(const Signature &signature,
                                             const std::string &caseLine);

} // namespace multiramp::test

#endif // MULTIRAMP_TEST_UNIT_ENDTOEND_CASES_H
