#ifndef MULTIRAMP_CODEGEN_JIT_CACHE_BUILDID_H
#define MULTIRAMP_CODEGEN_JIT_CACHE_BUILDID_H

#include <string>

namespace multiramp {

/// Bytes that tell this build of the loaded program or library that holds
/// `address` from every other: its ELF build id, or without one a hash of its
/// code and constants.
std::string identifyBinaryAt(const void *address);

/// The same for all the code that takes part in a compilation.
const std::string &identifyCompiler();

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_JIT_CACHE_BUILDID_H
