#ifndef MULTIRAMP_TOOLS_IR_RUN_OUTPUTS_H
#define MULTIRAMP_TOOLS_IR_RUN_OUTPUTS_H

#include "tools/Harness/Array.h"

namespace multiramp::tools {

/// Refuses to save an output over the program, or over the file of an argument.
/// A buffer may replace the file that it was itself read from.
Result<void> checkInputsSurvive(std::span<const Output> outputs,
                                const std::string &folder,
                                const std::string &sourcePath,
                                std::span<const std::string> arguments);

/// Writes NAME.npy for each output into `folder`, which is made if missing. No
/// file is replaced until all have been written in full.
Result<void> saveOutputs(std::span<const Output> outputs,
                         const std::string &folder);

/// Prints a line for each output that the program may have written.
void printOutputs(std::span<const Output> outputs);

} // namespace multiramp::tools

#endif // MULTIRAMP_TOOLS_IR_RUN_OUTPUTS_H
