// MLIR's parser and printer recurse without a limit, so text is measured before
// it is parsed.

#ifndef MULTIRAMP_LIB_FRONTEND_NESTINGSCAN_H
#define MULTIRAMP_LIB_FRONTEND_NESTINGSCAN_H

#include "lib/Frontend/Limits.h"

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace multiramp {

struct NestingFault {
  size_t offset;
  std::string message;
};

/// The first place where `text` has too many ops, brackets, affine operators or
/// digits. An alias counts as the text that it stands for.
std::optional<NestingFault> scanNesting(llvm::StringRef text);

/// The refusals that every form of a program shares.
std::string describeTooDeep();
std::string describeTooManyOperators();
std::string describeTooManyOps();

} // namespace multiramp

#endif // MULTIRAMP_LIB_FRONTEND_NESTINGSCAN_H
