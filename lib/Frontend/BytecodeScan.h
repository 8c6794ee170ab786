// MLIR's bytecode reader builds a module of any depth, and then recurses over
// it without a limit. So bytecode is measured before it is read, as text is.

#ifndef MULTIRAMP_LIB_FRONTEND_BYTECODESCAN_H
#define MULTIRAMP_LIB_FRONTEND_BYTECODESCAN_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace multiramp {

/// Why `bytes` must not be read: they pass a limit of `scanNesting`, or are too
/// damaged to measure. They begin with the magic number of bytecode.
std::optional<std::string> scanBytecode(llvm::StringRef bytes);

/// The reader needs `bytes` at a multiple of this address.
uint64_t findBytecodeAlignment(llvm::StringRef bytes);

} // namespace multiramp

#endif // MULTIRAMP_LIB_FRONTEND_BYTECODESCAN_H
