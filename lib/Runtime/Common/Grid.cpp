#include "lib/Runtime/Common/Grid.h"

#include "lib/Support/Errors.h"

#include <algorithm>
#include <bit>

namespace multiramp::runtime {

static int64_t smallest(Size3 size) {
  return std::min({size.x, size.y, size.z});
}

/// Returns false on overflow.
static bool multiplyBy(int64_t &product, Size3 size) {
  return !__builtin_mul_overflow(product, size.x, &product) &&
         !__builtin_mul_overflow(product, size.y, &product) &&
         !__builtin_mul_overflow(product, size.z, &product);
}

static bool fits(Size3 size, Size3 limit) {
  return size.x <= limit.x && size.y <= limit.y && size.z <= limit.z;
}

Result<void> checkNotNegative(std::string_view what, Size3 size) {
  if (smallest(size) < 0)
    return makeError("the {} {} is negative", what, toString(size));
  return {};
}

Result<void> checkGroupSize(const GridKernel &kernel,
                            const DeviceLimits &limits, int64_t maxItems,
                            Size3 size) {
  if (kernel.groupSize && size != *kernel.groupSize)
    return makeError("kernel '{}' is compiled for the group size {}, not {}",
                     kernel.name, toString(*kernel.groupSize), toString(size));
  if (!fits(size, limits.maxGroupSize))
    return makeError("the group size {} of kernel '{}' exceeds the device's "
                     "limit of {}",
                     toString(size), kernel.name,
                     toString(limits.maxGroupSize));
  if (int64_t items = 1; !multiplyBy(items, size) || items > maxItems)
    return makeError("the group size {} of kernel '{}' exceeds the limit of {} "
                     "work-items in a group",
                     toString(size), kernel.name, maxItems);
  return {};
}

Result<bool> checkGrid(const GridKernel &kernel, const DeviceLimits &limits,
                       int64_t maxItems, Size3 count, Size3 size) {
  MULTIRAMP_TRY(checkNotNegative("group count", count));
  MULTIRAMP_TRY(checkNotNegative("group size", size));
  if (smallest(count) == 0 || smallest(size) == 0)
    return false;
  if (int64_t items = 1; !multiplyBy(items, count) || !multiplyBy(items, size))
    return makeError("the number of work-items in {} groups of {} overflows",
                     toString(count), toString(size));
  MULTIRAMP_TRY(checkGroupSize(kernel, limits, maxItems, size));
  if (!fits(count, limits.maxGroupCount))
    return makeError("the group count {} of kernel '{}' exceeds the device's "
                     "limit of {}",
                     toString(count), kernel.name,
                     toString(limits.maxGroupCount));
  return true;
}

/// The least group with which `items` take no more groups than the device has,
/// or a single work-item if no group of up to `most` does that.
static Size3 getLeastGroup(Size3 items, int64_t most,
                           const DeviceLimits &limits) {
  Size3 least;
  for (size_t axis = 0; axis < 3; ++axis)
    least[axis] =
        std::max<int64_t>(items[axis] - 1, 0) / limits.maxGroupCount[axis] + 1;
  auto isPossible = [&](Size3 size) {
    int64_t product = 1;
    return fits(size, limits.maxGroupSize) && multiplyBy(product, size) &&
           product <= most;
  };
  if (!isPossible(least))
    return {};
  // Powers of two leave whole warps for x.
  auto roundUp = [](int64_t n) -> int64_t {
    return std::bit_ceil<uint64_t>(n);
  };
  Size3 rounded{roundUp(least.x), roundUp(least.y), roundUp(least.z)};
  return isPossible(rounded) ? rounded : least;
}

Size3 fitGroup(Size3 items, int64_t preferred, int64_t most,
               const DeviceLimits &limits) {
  Size3 size = getLeastGroup(items, most, limits);
  for (size_t axis = 0; axis < 3; ++axis) {
    int64_t others = size.x * size.y * size.z / size[axis];
    size[axis] = std::max(
        size[axis], std::min({items[axis], std::min(preferred, most) / others,
                              limits.maxGroupSize[axis]}));
  }
  return size;
}

} // namespace multiramp::runtime
