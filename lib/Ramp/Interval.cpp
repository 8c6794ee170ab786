#include "lib/Ramp/Interval.h"

#include "llvm/Support/MathExtras.h"

using namespace multiramp;

static bool isOpen(int64_t end) { return end == INT64_MIN || end == INT64_MAX; }

static int64_t addEnds(int64_t lhs, int64_t rhs, int64_t open) {
  int64_t sum = 0;
  if (lhs == open || rhs == open || llvm::AddOverflow(lhs, rhs, sum))
    return open;
  return sum;
}

static int64_t multiplyEnds(int64_t lhs, int64_t rhs) {
  int64_t product = 0;
  if (lhs == 0 || rhs == 0)
    return 0;
  if (isOpen(lhs) || isOpen(rhs) || llvm::MulOverflow(lhs, rhs, product))
    return (lhs < 0) == (rhs < 0) ? INT64_MAX : INT64_MIN;
  return product;
}

Interval multiramp::operator+(Interval lhs, Interval rhs) {
  return {addEnds(lhs.min, rhs.min, INT64_MIN),
          addEnds(lhs.max, rhs.max, INT64_MAX)};
}

Interval multiramp::operator*(Interval lhs, Interval rhs) {
  auto [min, max] = std::minmax(
      {multiplyEnds(lhs.min, rhs.min), multiplyEnds(lhs.min, rhs.max),
       multiplyEnds(lhs.max, rhs.min), multiplyEnds(lhs.max, rhs.max)});
  // A factor of INT64_MAX is treated as unbounded, so multiplying it by -1
  // gives INT64_MIN. The true product, -INT64_MAX, must still be in the result.
  return {min, std::max(max, -INT64_MAX)};
}

Interval multiramp::minOf(Interval lhs, Interval rhs) {
  return {std::min(lhs.min, rhs.min), std::min(lhs.max, rhs.max)};
}

Interval multiramp::maxOf(Interval lhs, Interval rhs) {
  return {std::max(lhs.min, rhs.min), std::max(lhs.max, rhs.max)};
}

Interval Interval::floorDiv(int64_t divisor) const {
  return {min == INT64_MIN ? min : llvm::divideFloorSigned(min, divisor),
          max == INT64_MAX ? max : llvm::divideFloorSigned(max, divisor)};
}
