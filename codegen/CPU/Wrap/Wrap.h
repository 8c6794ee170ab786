// Completes the LLVM IR of a program: defines the functions that Lower/ has
// called, and adds those that the runtime calls.

#ifndef MULTIRAMP_CODEGEN_CPU_WRAP_WRAP_H
#define MULTIRAMP_CODEGEN_CPU_WRAP_WRAP_H

#include "codegen/CPU/LoweredProgram.h"
#include "lib/Machine/Target.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace multiramp::cpu {

/// Afterwards only the entry's and the kernels' symbols are visible, and all
/// else is marked for inlining into them and into the launches' tasks.
void wrapForRuntime(llvm::Module &module, const LoweredProgram &lowered,
                    const Target &target);

/// Tells LLVM that every function runs with denormals flushed to zero.
void assumeFlushedDenormals(llvm::Module &module);

/// Makes each function that is called from outside set the default
/// floating-point mode, or the one that flushes denormals, and restore its
/// caller's. No optimization may follow.
void setFloatModeOnEntry(llvm::Module &module, const LoweredProgram &lowered,
                         bool flushesDenormals);

// The steps of `wrapForRuntime`.

/// Gives `function`, a declaration, the target's instructions for `form`.
void defineDot(llvm::Function &function, const DotFunction &form,
               const Target &target);

void defineLookup(llvm::Function &function, const Target &target);

/// Turns the calls of `checkName` and `exitIfFailedName` into branches.
void expandExits(llvm::Module &module, const LoweredProgram &lowered);

} // namespace multiramp::cpu

#endif // MULTIRAMP_CODEGEN_CPU_WRAP_WRAP_H
