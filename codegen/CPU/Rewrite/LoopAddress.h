// An address in a loop, split into what moves with the loop and what does not.

#ifndef MULTIRAMP_CODEGEN_CPU_REWRITE_LOOPADDRESS_H
#define MULTIRAMP_CODEGEN_CPU_REWRITE_LOOPADDRESS_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"

namespace multiramp::cpu {

/// Values and their factors, modulo 2^64.
using LinearTerms = llvm::SmallVector<std::pair<llvm::Value *, uint64_t>, 4>;

/// Emits `pointer + sum`, in bytes.
llvm::Value *advance(llvm::IRBuilder<> &b, llvm::Value *pointer,
                     const LinearTerms &sum);

/// Prefetches `pointer + bytes` for reading. A prefetch never faults, so it may
/// run past the end of the buffer.
void emitPrefetch(llvm::IRBuilder<> &b, llvm::Value *pointer, int64_t bytes);

/// `pointer + fixed + moving + constant`, in bytes.
class LoopAddress {
public:
  LoopAddress(llvm::Use &use, const llvm::Loop &loop,
              const llvm::DataLayout &layout);

  bool isOnRow() const { return !isMoving(pointer) && !moving.empty(); }
  /// Whether this is always `bytes` after `other`.
  bool isAt(const LoopAddress &other, uint64_t bytes) const {
    return pointer == other.pointer && fixed == other.fixed &&
           moving == other.moving && constant == other.constant + bytes;
  }

  llvm::Use *use;
  llvm::Value *pointer;
  LinearTerms fixed, moving;
  uint64_t constant = 0;

private:
  bool isMoving(llvm::Value *value) const {
    return !loop->isLoopInvariant(value);
  }
  void add(llvm::Value *value, uint64_t factor);

  const llvm::Loop *loop;
  unsigned steps = 0;
};

} // namespace multiramp::cpu

#endif // MULTIRAMP_CODEGEN_CPU_REWRITE_LOOPADDRESS_H
