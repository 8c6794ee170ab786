#ifndef MULTIRAMP_TEST_FUZZ_PARSERS_REQUIRE_H
#define MULTIRAMP_TEST_FUZZ_PARSERS_REQUIRE_H

#include <cstdio>
#include <cstdlib>

namespace multiramp::fuzz {

/// Ends the run, so that libFuzzer saves the input, unless `promise` is kept.
inline void require(bool isKept, const char *promise) {
  if (isKept)
    return;
  std::fprintf(stderr, "broken: %s\n", promise);
  std::abort();
}

} // namespace multiramp::fuzz

#endif // MULTIRAMP_TEST_FUZZ_PARSERS_REQUIRE_H
