// Completes the LLVM IR of a program: defines the functions that Lower/ has
// called, and adds those that the runtime calls.

#ifndef MULTIRAMP_CODEGEN_CPU_WRAP_WRAP_H
#define MULTIRAMP_CODEGEN_CPU_WRAP_WRAP_H

#include "codegen/CPU/Inventory.h"
#include "codegen/Common/Target.h"

namespace llvm {
class Function;
class Module;
class TargetMachine;
} // namespace llvm

namespace multiramp::cpu {

/// Afterwards only the entry's and the kernels' symbols are visible, and all
/// else is marked for inlining into them and into the launches' tasks.
void wrapForRuntime(llvm::Module &module, const Inventory &inventory,
                    const Target &target);

/// Does the conversions of f16 and bf16 for which LLVM would call a support
/// library, which a process may not have. It runs after optimization.
void expandNarrowFloats(llvm::Module &module, const Target &target);

/// Divides vectors of integers as floats, since no processor divides them as
/// they are. It runs after optimization, which finds the constant divisors.
void expandDivisions(llvm::Module &module);

/// Shortens the minima and maxima of floats that pass NaN on. It runs after
/// optimization, for x86.
void expandFloatExtrema(llvm::Module &module);

/// Lets a window of floats that slides over two registers be one instruction.
/// It runs after optimization, for x86.
void shiftFloatsAsIntegers(llvm::Module &module);

/// Makes counted loops end on equality. It runs after optimization.
void simplifyLoopExits(llvm::Module &module);

/// Replaces the wide masked accesses that `machine` has no instruction for, and
/// the masks in loops that it has no register for. It runs after optimization.
void legalizeMasks(llvm::Module &module, const llvm::TargetMachine &machine);

/// Writes shuffles so that LLVM finds `zip1`, and the instructions that read a
/// factor from a lane. It runs after optimization, for AArch64.
void suitShufflesToNeon(llvm::Module &module);

/// Keeps the scheduler from starting the loads of a large tile all at once. It
/// runs after optimization, for AArch64.
void keepLoadsInTheirSlices(llvm::Module &module);

// The steps of `wrapForRuntime`.

/// Gives `function`, a declaration, the target's instructions for `form`.
void defineDot(llvm::Function &function, const DotFunction &form,
               const Target &target);

/// Turns the calls of `checkName` and `exitIfFailedName` into branches.
void expandExits(llvm::Module &module, const Inventory &inventory);

} // namespace multiramp::cpu

#endif // MULTIRAMP_CODEGEN_CPU_WRAP_WRAP_H
