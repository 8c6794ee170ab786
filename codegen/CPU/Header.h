// How a C program sees an object file.

#ifndef MULTIRAMP_CODEGEN_CPU_HEADER_H
#define MULTIRAMP_CODEGEN_CPU_HEADER_H

#include "multiramp/Signature.h"

#include "llvm/ADT/StringRef.h"

#include <string>

namespace multiramp::cpu {

/// `name` with each character that C forbids in an identifier written in hex.
std::string escapeName(llvm::StringRef name);

/// The symbol that the object file of the function `name` exports.
std::string getEntrySymbol(llvm::StringRef name);

std::string printHeader(llvm::StringRef name, const Signature &signature);

} // namespace multiramp::cpu

#endif // MULTIRAMP_CODEGEN_CPU_HEADER_H
