// The arguments of a call, from the words of a command line.

#ifndef MULTIRAMP_TOOLS_HARNESS_INPUTS_H
#define MULTIRAMP_TOOLS_HARNESS_INPUTS_H

#include "tools/Harness/Array.h"

namespace multiramp::tools {

/// One input for each parameter, of its type, rank and static sizes. A word is
/// a number, a .npy file, zeros:SHAPE, iota:SHAPE, rand:SHAPE or same:N.
Result<std::vector<Input>> parseInputs(const Signature &signature,
                                       std::span<const std::string> words);

} // namespace multiramp::tools

#endif // MULTIRAMP_TOOLS_HARNESS_INPUTS_H
