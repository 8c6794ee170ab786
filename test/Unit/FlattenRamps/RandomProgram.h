// Random functions over n-D vectors, of the kind that a user could write.

#ifndef MULTIRAMP_TEST_UNIT_FLATTENRAMPS_RANDOMPROGRAM_H
#define MULTIRAMP_TEST_UNIT_FLATTENRAMPS_RANDOMPROGRAM_H

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace multiramp::test {

struct RandomBuffer {
  std::vector<int64_t> sizes;
  std::vector<int64_t> strides;
  std::vector<uint8_t> bytes;
};

struct RandomProgram {
  /// One function, `@f`.
  std::string text;
  std::vector<std::variant<int64_t, RandomBuffer>> arguments;
};

/// Each buffer begins and ends with an element that an active lane touches, so
/// an access that strays beyond those is out of bounds.
RandomProgram generateProgram(uint64_t seed);

} // namespace multiramp::test

#endif // MULTIRAMP_TEST_UNIT_FLATTENRAMPS_RANDOMPROGRAM_H
