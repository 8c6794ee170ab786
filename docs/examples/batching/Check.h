// How the examples handle errors.

#ifndef MULTIRAMP_DOCS_EXAMPLES_BATCHING_CHECK_H
#define MULTIRAMP_DOCS_EXAMPLES_BATCHING_CHECK_H

#include "multiramp/Result.h"

#include <cstdio>
#include <cstdlib>

namespace example {

/// If `result` is an error, prints its message and exits.
inline void check(const multiramp::Result<void> &result) {
  if (!result) {
    std::fprintf(stderr, "error: %s\n", result.error().message.c_str());
    std::exit(1);
  }
}

/// Returns the value of `result`, or prints its error and exits.
template <typename T>
T check(multiramp::Result<T> result) {
  if (!result)
    check(multiramp::Result<void>(result.error()));
  return *std::move(result);
}

} // namespace example

#endif // MULTIRAMP_DOCS_EXAMPLES_BATCHING_CHECK_H
