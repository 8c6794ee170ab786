#ifndef MULTIRAMP_LIB_BUILDER_PRINT_H
#define MULTIRAMP_LIB_BUILDER_PRINT_H

#include "lib/Builder/Program.h"

namespace multiramp::recording {

/// MLIR text, in which loops and branches pass variables on as values. All
/// scopes but the function's must be closed.
std::string print(const Program &program);

} // namespace multiramp::recording

#endif // MULTIRAMP_LIB_BUILDER_PRINT_H
