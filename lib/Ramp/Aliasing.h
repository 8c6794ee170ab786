// Tests whether the lanes of a ramp are distinct. Every test here is only a
// sufficient condition: "unproved" does not mean that two lanes are equal.

#ifndef MULTIRAMP_LIB_RAMP_ALIASING_H
#define MULTIRAMP_LIB_RAMP_ALIASING_H

#include "lib/Ramp/MultiRamp.h"

namespace multiramp {

struct AliasFreedom {
  enum Verdict { Proved, Unproved, IfTestHolds };
  Verdict verdict;

  /// The dimensions of the run-time test. The test holds if, for each of them,
  /// |stride| exceeds the sum of |stride| * (lanes - 1) over the dimensions
  /// before it.
  Dimensions chain;
};

AliasFreedom aliasFree(const MultiRamp &ramp);

/// A partition of a ramp's dimensions, each part in increasing order.
struct AliasFreeSlice {
  /// When the other dimensions are fixed, the lanes along these dimensions are
  /// proved distinct.
  Shape kept;
  Shape leftOut;
};

/// Keeps as many dimensions as it can, preferring inner ones.
AliasFreeSlice aliasFreeSlice(const MultiRamp &ramp);

/// Partitions only the dimensions in `preference`, trying them in that order.
/// `areKnownDistinct`, if given, is a second way to prove that the lanes along
/// some dimensions are distinct.
AliasFreeSlice aliasFreeSlice(
    const MultiRamp &ramp, llvm::ArrayRef<int64_t> preference,
    llvm::function_ref<bool(llvm::ArrayRef<int64_t>)> areKnownDistinct = {});

} // namespace multiramp

#endif // MULTIRAMP_LIB_RAMP_ALIASING_H
