// Rewrites of LLVM IR for the code generator's sake. They run after the
// optimizer, which would undo them.

#ifndef MULTIRAMP_CODEGEN_CPU_REWRITE_REWRITE_H
#define MULTIRAMP_CODEGEN_CPU_REWRITE_REWRITE_H

#include "lib/Machine/Target.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace multiramp::cpu {

struct LoweredProgram;

/// Expands the operations on f16 and bf16 that LLVM cannot compile, or for
/// which it would call a library that a program may not link.
void expandNarrowFloats(llvm::Module &module, const Target &target);

/// Turns each compressing store into a shuffle and a store of the first lanes.
/// Most processors have no such store, and AMD's is microcode.
void expandCompressingStores(llvm::Module &module, const Target &target);

/// Divides vectors of integers as floats, since no processor divides them as
/// they are. The optimizer has found the constant divisors.
void expandDivisions(llvm::Module &module);

/// Shortens the minima and maxima of floats that pass NaN on. For x86.
void expandFloatExtrema(llvm::Module &module);

/// Lets a window of floats that slides over two registers be one instruction.
/// For x86.
void shiftFloatsAsIntegers(llvm::Module &module);

/// Makes counted loops end on equality.
void simplifyLoopExits(llvm::Module &module);

/// Replaces the wide masked accesses that `machine` has no instruction for, and
/// the masks in loops that it has no register for.
void legalizeMasks(llvm::Module &module, const llvm::TargetMachine &machine);

/// Writes shuffles so that LLVM finds `zip1`, and the instructions that read a
/// factor from a lane. For AArch64.
void suitShufflesToNeon(llvm::Module &module);

/// Keeps the scheduler from starting the loads of a large tile all at once. For
/// AArch64.
void keepLoadsInTheirSlices(llvm::Module &module);

/// Gives each row that an innermost loop walks one opaque base, computed before
/// the loop. Loop strength reduction would otherwise try every way to regroup
/// the terms of every address, which can take half of a compilation.
void hoistRowBases(llvm::Module &module);

/// Prefetches the rows that a busy loop will read a few iterations later, if it
/// steps from row to row.
void prefetchStrips(llvm::Module &module, int64_t lineBytes);

/// Prefetches what a register tile will store, ahead of its reduction.
void prefetchDestinations(llvm::Module &module, int64_t lineBytes);

/// Prefetches the arrays that a loop reads in segments, if it loads the bounds
/// of each segment from an array.
void prefetchSegments(llvm::Module &module, int64_t lineBytes);

/// Turns the masked gathers that `machine` has no instruction for into scalar
/// loads, without a branch for each lane.
void expandMaskedGathers(llvm::Module &module,
                         const llvm::TargetMachine &machine);

/// Replaces the calls to `lowered.streams` by non-temporal stores to the arrays
/// that they mark, and by the fences that those need. For x86.
void streamStores(llvm::Module &module, const LoweredProgram &lowered,
                  const Machine &machine);

} // namespace multiramp::cpu

#endif // MULTIRAMP_CODEGEN_CPU_REWRITE_REWRITE_H
