// What follows from a processor's instruction sets.

#ifndef MULTIRAMP_CODEGEN_CPU_FEATURES_H
#define MULTIRAMP_CODEGEN_CPU_FEATURES_H

#include "codegen/Common/Target.h"
#include "multiramp/Passes/Pipeline.h"

namespace multiramp::cpu {

/// The width of the vector registers that code for `target` uses.
unsigned getVectorBits(const Target &target);

VectorOptions getVectorOptions(const Target &target);

/// Whether code for `target` gains from prefetching rows itself.
bool needsPrefetches(const Target &target);

/// The instruction sets that code for `target` may use, as in "+avx2,+fma".
std::string getRequiredFeatures(const Target &target);

/// Those of `required` that this machine is known to lack.
llvm::SmallVector<llvm::StringRef>
findMissingFeatures(llvm::StringRef required);

} // namespace multiramp::cpu

#endif // MULTIRAMP_CODEGEN_CPU_FEATURES_H
