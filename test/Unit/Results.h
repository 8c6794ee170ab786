// GoogleTest's view of `Result`.

#ifndef MULTIRAMP_TEST_UNIT_RESULTS_H
#define MULTIRAMP_TEST_UNIT_RESULTS_H

#include "multiramp/Runtime.h"

#include <gtest/gtest.h>

#include <numeric>
#include <stdexcept>

namespace multiramp::test {

/// An error throws, which GoogleTest reports as the test's failure.
inline void must(const Result<void> &result) {
  if (!result)
    throw std::runtime_error(result.error().message);
}

template <typename T>
T must(Result<T> result) {
  if (!result)
    throw std::runtime_error(result.error().message);
  return *std::move(result);
}

/// Empty for success.
template <typename T>
std::string errorOf(const Result<T> &result) {
  return result ? "" : result.error().message;
}

/// Whether `result` is an error whose message has `text`.
template <typename T>
testing::AssertionResult failsWith(const Result<T> &result,
                                   std::string_view text) {
  if (result)
    return testing::AssertionFailure() << "it succeeded";
  if (result.error().message.find(text) == std::string::npos)
    return testing::AssertionFailure() << "it says: " << result.error().message;
  return testing::AssertionSuccess();
}

#define EXPECT_ERROR(result, text) EXPECT_TRUE(failsWith(result, text))

using Ints = std::vector<int32_t>;

inline Ints iota(size_t count, int32_t first = 0) {
  Ints values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline Ints readInts(const Buffer &buffer) {
  return must(buffer.read<int32_t>());
}

inline Buffer slice(const Buffer &buffer, int64_t first, int64_t count) {
  return must(
      buffer.view(first, Layout::rowMajor(buffer.getLayout().type, {count})));
}

} // namespace multiramp::test

#endif // MULTIRAMP_TEST_UNIT_RESULTS_H
