// Mutable scalars, and the rules for them in parallel loops.

#ifndef MULTIRAMP_LIB_BUILDER_VARIABLES_H
#define MULTIRAMP_LIB_BUILDER_VARIABLES_H

#include "lib/Builder/Recorder.h"

namespace multiramp::recording {

Result<ValueId> readVariable(Recorder &recorder, ArrayId variable);
Result<void> assignVariable(Recorder &recorder, ArrayId variable,
                            ValueId value);

} // namespace multiramp::recording

#endif // MULTIRAMP_LIB_BUILDER_VARIABLES_H
