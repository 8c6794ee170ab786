// MLIR can view only bytes as another type, and then takes their alignment on
// trust. So a reinterpreted array, and each view of one, is no memref: each
// access computes its subscripts in the source, and splits or joins the
// elements there. For a u8 view of a u32 array:
//
//   bytes(j)  ->  u8(words(j / 4) >> 8 * (j % 4))

#ifndef MULTIRAMP_LIB_BUILDER_COMPUTEDVIEWS_H
#define MULTIRAMP_LIB_BUILDER_COMPUTEDVIEWS_H

#include "lib/Builder/Recorder.h"

namespace multiramp::recording {

Result<ValueId> loadComputed(Recorder &recorder, ArrayId view,
                             std::vector<ValueId> subscripts);
Result<void> storeComputed(Recorder &recorder, ArrayId view,
                           std::vector<ValueId> subscripts, ValueId value);

/// Storing part of an element rewrites the rest of it, so two such stores must
/// never run at once. This makes the parallel loops that share `array` run in
/// order, where the compiler proves for itself what is independent.
Result<void> allowStoresOfParts(Recorder &recorder, ArrayId array);

} // namespace multiramp::recording

#endif // MULTIRAMP_LIB_BUILDER_COMPUTEDVIEWS_H
