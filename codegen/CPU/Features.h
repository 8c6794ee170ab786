// What follows from a processor's instruction sets.

#ifndef MULTIRAMP_CODEGEN_CPU_FEATURES_H
#define MULTIRAMP_CODEGEN_CPU_FEATURES_H

#include "lib/Machine/Target.h"

namespace multiramp::cpu {

/// The instruction sets that code for `target` may use, as in "+avx2,+fma".
std::string getRequiredFeatures(const Target &target);

/// Those of `required` that `host` is known to lack.
llvm::SmallVector<llvm::StringRef> findMissingFeatures(llvm::StringRef required,
                                                       const Target &host);

} // namespace multiramp::cpu

#endif // MULTIRAMP_CODEGEN_CPU_FEATURES_H
