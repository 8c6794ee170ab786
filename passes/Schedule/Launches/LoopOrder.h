#ifndef MULTIRAMP_PASSES_SCHEDULE_LAUNCHES_LOOPORDER_H
#define MULTIRAMP_PASSES_SCHEDULE_LAUNCHES_LOOPORDER_H

#include "lib/Analysis/Band.h"

namespace multiramp::schedule {

struct DensityOrder {
  /// The densest loop is last. Stores decide, then loads, then the order that
  /// the loops had.
  Band loops;
  /// Every access that moves is densest along that last loop.
  bool isUnanimous = true;
};

/// Orders some loops of the band at the root of `nest` as memory is laid out.
DensityOrder orderByDensity(Nest &nest, Band loops);

} // namespace multiramp::schedule

#endif // MULTIRAMP_PASSES_SCHEDULE_LAUNCHES_LOOPORDER_H
