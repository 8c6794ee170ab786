// Whether the lanes of a ramp are distinct. Everything here is a sufficient
// condition: "unproved" does not mean that two lanes are equal.

#ifndef MULTIRAMP_LIB_RAMP_ALIASING_H
#define MULTIRAMP_LIB_RAMP_ALIASING_H

#include "lib/Ramp/MultiRamp.h"

namespace multiramp {

struct AliasFreedom {
  enum Verdict { Proved, Unproved, IfTestHolds };
  Verdict verdict;

  /// The test: for each of these dimensions, |stride| exceeds the sum of
  /// |stride| * (lanes - 1) over those before it.
  Dimensions chain;
};

AliasFreedom aliasFree(const MultiRamp &ramp);

/// A partition of a ramp's dimensions, each part in increasing order.
struct AliasFreeSlice {
  /// With the others fixed, the lanes along these are proved distinct.
  Shape kept;
  Shape leftOut;
};

/// Keeps as much as it can, inner dimensions first.
AliasFreeSlice aliasFreeSlice(const MultiRamp &ramp);

} // namespace multiramp

#endif // MULTIRAMP_LIB_RAMP_ALIASING_H
