#ifndef MULTIRAMP_FLOATMODE_H
#define MULTIRAMP_FLOATMODE_H

#include <cstdint>

namespace multiramp {

/// How the rounding of float operations may change. NaN, infinities and the
/// sign of zero are preserved in every mode.
enum class FloatMode : uint8_t {
  /// Each operation is rounded separately, in program order.
  Exact,
  /// A multiply and an add may fuse.
  Contract,
  /// Sums and products may be reordered.
  Reassociate,
  /// Both `Contract` and `Reassociate`.
  Fast,
};

} // namespace multiramp

#endif // MULTIRAMP_FLOATMODE_H
