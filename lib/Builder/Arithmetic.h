// Operations and casts on values that have been checked for use.

#ifndef MULTIRAMP_LIB_BUILDER_ARITHMETIC_H
#define MULTIRAMP_LIB_BUILDER_ARITHMETIC_H

#include "lib/Builder/Recorder.h"

namespace multiramp::recording {

/// The operands have one type, but for the condition of a select.
Result<ValueId> emitOp(Recorder &recorder, Op op,
                       const std::vector<ValueId> &operands);

ValueId emitCast(Recorder &recorder, ScalarType type, ValueId value);

} // namespace multiramp::recording

#endif // MULTIRAMP_LIB_BUILDER_ARITHMETIC_H
