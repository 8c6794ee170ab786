// Loads and stores whose operands have been checked for use.

#ifndef MULTIRAMP_LIB_BUILDER_ACCESSES_H
#define MULTIRAMP_LIB_BUILDER_ACCESSES_H

#include "lib/Builder/Recorder.h"

namespace multiramp::recording {

/// The array is no variable.
Result<ValueId> emitLoad(Recorder &recorder, ArrayId array,
                         const std::vector<ValueId> &subscripts);
Result<void> emitStore(Recorder &recorder, ArrayId array,
                       const std::vector<ValueId> &subscripts, ValueId value);

/// Refuses an array that may not be written at this point.
Result<void> checkWritable(const Recorder &recorder, ArrayId array);

} // namespace multiramp::recording

#endif // MULTIRAMP_LIB_BUILDER_ACCESSES_H
