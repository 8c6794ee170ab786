#ifndef MULTIRAMP_LIB_BUILDER_PRINT_PRINT_H
#define MULTIRAMP_LIB_BUILDER_PRINT_PRINT_H

#include "lib/Builder/Program.h"

namespace multiramp::recording {

/// MLIR text, in which loops and branches pass variables on as values. All
/// scopes but the function's must be closed.
std::string print(const Program &program);

/// A string literal: the only way in which a user's text enters the program. It
/// has no `$`, so it can stand in the text of an `Operation`.
std::string quote(std::string_view text);

} // namespace multiramp::recording

#endif // MULTIRAMP_LIB_BUILDER_PRINT_PRINT_H
