// Shuffles by run-time indices, for which LLVM has only targets' intrinsics.

#ifndef MULTIRAMP_CODEGEN_CPU_PERMUTE_H
#define MULTIRAMP_CODEGEN_CPU_PERMUTE_H

#include "lib/Machine/Target.h"

#include "llvm/IR/IRBuilder.h"

namespace multiramp::cpu {

inline unsigned countLanes(llvm::Value *vector) {
  return llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements();
}

/// `table[indices[k]]` in each lane `k`. Both have the same integer elements,
/// the table's length is a power of two of at most 256 bytes, and the indices
/// are below it.
llvm::Value *permute(llvm::IRBuilder<> &b, const Target &target,
                     llvm::Value *table, llvm::Value *indices);

} // namespace multiramp::cpu

#endif // MULTIRAMP_CODEGEN_CPU_PERMUTE_H
