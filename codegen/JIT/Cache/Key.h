#ifndef MULTIRAMP_CODEGEN_JIT_CACHE_KEY_H
#define MULTIRAMP_CODEGEN_JIT_CACHE_KEY_H

#include "lib/Machine/Target.h"
#include "multiramp/Source.h"

namespace multiramp {

inline constexpr size_t cacheKeyDigits = 64;

/// A hash, in lower-case hexadecimal, of all that decides an artifact.
std::string makeCacheKey(const Source &source, const Target &target,
                         const CompileOptions &options);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_JIT_CACHE_KEY_H
