// Statements that say something at run time: assertions and prints.

#ifndef MULTIRAMP_LIB_BUILDER_MESSAGES_H
#define MULTIRAMP_LIB_BUILDER_MESSAGES_H

#include "lib/Builder/Recorder.h"

namespace multiramp::recording {

Result<void> emitAssertion(Recorder &recorder, ValueId condition,
                           std::string_view message);

} // namespace multiramp::recording

#endif // MULTIRAMP_LIB_BUILDER_MESSAGES_H
