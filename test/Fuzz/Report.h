// From a failure to something that a person can work on.

#ifndef MULTIRAMP_TEST_FUZZ_REPORT_H
#define MULTIRAMP_TEST_FUZZ_REPORT_H

#include "test/Fuzz/Check.h"

namespace multiramp::fuzz {

/// Cuts `test` down for as long as it fails in the same way, or until
/// `attempts` have been made. `failure` then describes the smaller case.
void shrink(Case &test, Failure &failure, Checker &checker, int attempts);

/// Writes `folder`/nest.mlir, with the commands that reproduce the failure at
/// its end, and the arrays that they name. Returns that file's text.
Result<std::string> writeReproducer(const Case &test, const Failure &failure,
                                    llvm::StringRef device,
                                    const std::string &folder);

} // namespace multiramp::fuzz

#endif // MULTIRAMP_TEST_FUZZ_REPORT_H
