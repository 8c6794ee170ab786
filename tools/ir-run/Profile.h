#ifndef MULTIRAMP_TOOLS_IR_RUN_PROFILE_H
#define MULTIRAMP_TOOLS_IR_RUN_PROFILE_H

#include "multiramp/Queue.h"
#include "multiramp/Source.h"

namespace multiramp::tools {

/// Prints a table of `nests`. One that lies in `source` is shown with its line.
void printProfile(std::span<const NestTime> nests, const Source &source);

} // namespace multiramp::tools

#endif // MULTIRAMP_TOOLS_IR_RUN_PROFILE_H
