// MLIR's parser recurses without a limit, so text is measured before it is
// parsed.

#ifndef MULTIRAMP_CODEGEN_COMMON_NESTINGSCAN_H
#define MULTIRAMP_CODEGEN_COMMON_NESTINGSCAN_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace multiramp {

inline constexpr size_t maxBracketDepth = 256;
inline constexpr size_t maxAffineOperators = 1024;

struct NestingFault {
  size_t offset;
  std::string message;
};

/// The first place where `text` passes one of the limits above.
std::optional<NestingFault> scanNesting(llvm::StringRef text);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_COMMON_NESTINGSCAN_H
