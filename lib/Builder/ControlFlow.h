// What loops share with other statements.

#ifndef MULTIRAMP_LIB_BUILDER_CONTROLFLOW_H
#define MULTIRAMP_LIB_BUILDER_CONTROLFLOW_H

#include "lib/Builder/Recorder.h"

namespace multiramp::recording {

/// A `Range` that has been checked for use.
struct IndexRange {
  ValueId begin, end, step;
  /// The step is a negative constant.
  bool countsDown;
};

/// `owner` names what has the range in an error, as in "a loop".
Result<IndexRange> useRange(Recorder &recorder, const Range &range,
                            std::string_view owner);

} // namespace multiramp::recording

#endif // MULTIRAMP_LIB_BUILDER_CONTROLFLOW_H
