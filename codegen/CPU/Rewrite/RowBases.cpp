#include "codegen/CPU/Rewrite/LoopAddress.h"
#include "codegen/CPU/Rewrite/Rewrite.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

#include <map>

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace multiramp::cpu;

namespace {

/// With fewer, the search is quick.
constexpr size_t minRows = 3;

Use *findAddress(Instruction &instruction) {
  if (isa<LoadInst>(instruction) ||
      match(&instruction, m_Intrinsic<Intrinsic::masked_load>()))
    return &instruction.getOperandUse(0);
  if (isa<StoreInst>(instruction) ||
      match(&instruction, m_Intrinsic<Intrinsic::masked_store>()))
    return &instruction.getOperandUse(1);
  return nullptr;
}

void hoistBases(const Loop &loop, const DataLayout &layout, size_t maxRows) {
  BasicBlock *before = loop.getLoopPredecessor();
  if (!before)
    return;
  SmallVector<LoopAddress, 0> addresses;
  std::map<std::pair<Value *, LinearTerms>, Value *> bases;
  for (BasicBlock *block : loop.blocks())
    for (Instruction &instruction : *block)
      if (Use *use = findAddress(instruction))
        if (LoopAddress address(*use, loop, layout); address.isOnRow()) {
          bases[{address.pointer, address.fixed}] = nullptr;
          addresses.push_back(std::move(address));
        }
  if (bases.size() < minRows || bases.size() > maxRows)
    return;

  std::map<std::tuple<BasicBlock *, Value *, LinearTerms>, Value *> cursors;
  SmallVector<WeakTrackingVH> replaced;
  for (const LoopAddress &address : addresses) {
    Value *&base = bases[{address.pointer, address.fixed}];
    if (!base) {
      IRBuilder<> b(before->getTerminator());
      base = b.CreateFreeze(advance(b, address.pointer, address.fixed));
    }
    auto *access = cast<Instruction>(address.use->getUser());
    IRBuilder<> b(access);
    Value *&cursor = cursors[{access->getParent(), base, address.moving}];
    if (!cursor)
      cursor = advance(b, base, address.moving);
    replaced.push_back(address.use->get());
    address.use->set(
        address.constant == 0
            ? cursor
            : b.CreatePtrAdd(cursor, b.getInt64(address.constant)));
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced);
}

} // namespace

void multiramp::cpu::hoistRowBases(Module &module) {
  // Bases that do not fit the registers cost least on x86, which can add one
  // straight from the stack.
  size_t maxRows = module.getTargetTriple().isX86() ? SIZE_MAX : 16;
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    LoopInfo loops((DominatorTree(function)));
    for (Loop *loop : loops.getLoopsInPreorder())
      if (loop->isInnermost())
        hoistBases(*loop, module.getDataLayout(), maxRows);
  }
}
