// Making and passing on errors.

#ifndef MULTIRAMP_LIB_SUPPORT_ERRORS_H
#define MULTIRAMP_LIB_SUPPORT_ERRORS_H

#include "multiramp/Result.h"

#include <fmt/core.h>

#include <cstdint>
#include <span>
#include <string_view>

/// Returns the error of a `Result` from the enclosing function.
#define MULTIRAMP_TRY(...)                                                     \
  do {                                                                         \
    if (auto &&tried = (__VA_ARGS__); !tried)                                  \
      return tried.error();                                                    \
  } while (false)

/// Declares `name` as the value of a `Result`, or returns its error.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define MULTIRAMP_LET(name, ...)                                               \
  auto name##OrError = (__VA_ARGS__);                                          \
  if (!name##OrError)                                                          \
    return name##OrError.error();                                              \
  auto &name = *name##OrError
// NOLINTEND(bugprone-macro-parentheses)

namespace multiramp {

template <typename... Args>
[[gnu::cold]] Error makeError(fmt::format_string<Args...> format,
                              Args &&...args) {
  return {fmt::format(format, std::forward<Args>(args)...)};
}

/// The error of a failed check in compiled code. Each `{}` in `message` stands
/// for the next of `values`, and `{{` for a brace.
Error makeCheckError(std::string_view message, std::span<const int64_t> values);

} // namespace multiramp

#endif // MULTIRAMP_LIB_SUPPORT_ERRORS_H
