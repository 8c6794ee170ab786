#ifndef MULTIRAMP_LIB_RAMP_INTERVAL_H
#define MULTIRAMP_LIB_RAMP_INTERVAL_H

#include <algorithm>
#include <cstdint>

namespace multiramp {

/// The integers from `min` to `max`. An end at the limit of int64_t means
/// unbounded on that side. The default interval therefore carries no
/// information, and an end that overflows becomes unbounded.
struct Interval {
  int64_t min = INT64_MIN;
  int64_t max = INT64_MAX;

  static Interval exactly(int64_t value) { return {value, value}; }
  static Interval ofSignedBits(unsigned bits) {
    int64_t max = bits >= 64 ? INT64_MAX : (int64_t{1} << (bits - 1)) - 1;
    return {-max - 1, max};
  }

  bool isBounded() const { return min != INT64_MIN && max != INT64_MAX; }
  bool contains(Interval other) const {
    return min <= other.min && other.max <= max;
  }
  Interval intersect(Interval other) const {
    return {std::max(min, other.min), std::min(max, other.max)};
  }
  Interval hull(Interval other) const {
    return {std::min(min, other.min), std::max(max, other.max)};
  }
  /// `divisor` is positive.
  Interval floorDiv(int64_t divisor) const;

  bool operator==(const Interval &) const = default;
};

Interval operator+(Interval lhs, Interval rhs);
Interval operator*(Interval lhs, Interval rhs);
/// The values of the smaller, or of the larger, of one integer from each.
Interval minOf(Interval lhs, Interval rhs);
Interval maxOf(Interval lhs, Interval rhs);

} // namespace multiramp

#endif // MULTIRAMP_LIB_RAMP_INTERVAL_H
