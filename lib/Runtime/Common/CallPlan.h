// What every call needs to know of a signature, worked out once.

#ifndef MULTIRAMP_LIB_RUNTIME_COMMON_CALLPLAN_H
#define MULTIRAMP_LIB_RUNTIME_COMMON_CALLPLAN_H

#include "multiramp/Artifact.h"

namespace multiramp::runtime {

/// What a kernel does with one argument.
struct alignas(4) ValueRole {
  bool isArray = false;
  bool noalias = false;
  /// None for a scalar.
  Access access = Access::None;
};

/// Whether two arguments must not share a byte.
inline bool areExclusive(ValueRole a, ValueRole b) {
  return a.access != Access::None && b.access != Access::None &&
         (a.noalias || b.noalias) && isWritten(a.access | b.access);
}

/// A parameter, with the answers that the fast path would otherwise derive.
struct PlannedParameter : Parameter {
  /// Whether an array may have such elements. Neither need be a valid value.
  bool takes(ElementType elements, Sign theirSign) const {
    unsigned bit = getBit(elements, theirSign);
    return bit < 64 && (takenElements >> bit & 1) != 0;
  }
  static unsigned getBit(ElementType elements, Sign theirSign) {
    return 4 * static_cast<unsigned>(elements) +
           static_cast<unsigned>(theirSign) % 4;
  }

  ValueRole role;
  /// An array that must be row-major.
  bool isDenseArray = false;
  /// Whether the kernel takes the dynamic sizes after the address.
  bool passesSizes = false;
  uint64_t takenElements = 0;
  int64_t elementBytes = 0;
  size_t rank = 0;
};

struct CallPlan {
  CallPlan() = default;
  explicit CallPlan(const Artifact &artifact);

  /// The parameters, and then each result: an array of rank 0 for a scalar, and
  /// the address of an `ArrayPlace` for an array.
  std::vector<PlannedParameter> values;
  size_t parameterCount = 0;
  size_t valueCount = 0;
  /// The positions in `values` of each two arrays that must not overlap, unless
  /// they are too many to list.
  std::vector<std::pair<size_t, size_t>> exclusivePairs;
  bool hasManyExclusivePairs = false;
  /// At least as many as the values make in an argument block.
  size_t maxFields = 0;
  /// Whether a call has no arrays to return and no nests to time.
  bool isPlain = true;
};

} // namespace multiramp::runtime

#endif // MULTIRAMP_LIB_RUNTIME_COMMON_CALLPLAN_H
