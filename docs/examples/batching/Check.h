// How the examples handle errors.

#ifndef MULTIRAMP_DOCS_EXAMPLES_BATCHING_CHECK_H
#define MULTIRAMP_DOCS_EXAMPLES_BATCHING_CHECK_H

#include "multiramp/Result.h"

#include <cstdio>
#include <cstdlib>

namespace example {

/// The value, or an exit with the error's message.
template <typename T>
T check(multiramp::Result<T> result) {
  if (!result) {
    std::fprintf(stderr, "error: %s\n", result.error().message.c_str());
    std::exit(1);
  }
  if constexpr (!std::is_void_v<T>)
    return *std::move(result);
}

} // namespace example

#endif // MULTIRAMP_DOCS_EXAMPLES_BATCHING_CHECK_H
