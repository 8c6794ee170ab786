// Declaring arrays.

#ifndef MULTIRAMP_LIB_BUILDER_ARRAYS_H
#define MULTIRAMP_LIB_BUILDER_ARRAYS_H

#include "lib/Builder/Recorder.h"

namespace multiramp::recording {

/// Adds an array with constants for its static sizes. The caller fills in the
/// others. `layout` follows the element type in the memref's type.
Result<ArrayId> declareArray(Recorder &recorder, ArrayInfo array,
                             std::span<const int64_t> sizes,
                             std::string_view layout = "");

} // namespace multiramp::recording

#endif // MULTIRAMP_LIB_BUILDER_ARRAYS_H
