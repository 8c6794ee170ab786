// A loop over the rows of a sparse matrix, or over other segments that lie end
// to end, reads `a[start[i]]` up to `a[start[i + 1] - 1]`. That is one stream,
// but short segments take masked loads, which some hardware prefetchers ignore,
// and their mispredicted ends keep the core from running ahead.

#include "codegen/CPU/Rewrite/LoopAddress.h"
#include "codegen/CPU/Rewrite/Rewrite.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace multiramp::cpu;

namespace {

constexpr int64_t linesAhead = 16;
/// More would cost a short segment too much.
constexpr size_t maxArrays = 4;

/// The load of `start[i]`, if the header of `loop` loads `start[i + 1]` soon
/// after or before it.
LoadInst *findStart(const Loop &loop, const DataLayout &layout) {
  constexpr size_t maxCandidates = 8;
  SmallVector<std::pair<LoadInst *, LoopAddress>, 0> bounds;
  for (Instruction &instruction : *loop.getHeader()) {
    auto *load = dyn_cast<LoadInst>(&instruction);
    if (!load || !load->getType()->isIntegerTy())
      continue;
    LoopAddress address(load->getOperandUse(0), loop, layout);
    if (bounds.size() < maxCandidates && address.isOnRow() &&
        all_of(make_first_range(address.moving), IsaPred<PHINode>))
      bounds.emplace_back(load, std::move(address));
  }
  for (auto &[start, address] : bounds)
    for (const LoopAddress &next : make_second_range(bounds))
      if (next.isAt(address, layout.getTypeStoreSize(start->getType())))
        return start;
  return nullptr;
}

bool isLoadedFrom(const Value *address) {
  return any_of(address->users(), [](const User *user) {
    return isa<LoadInst>(user) ||
           match(user, m_Intrinsic<Intrinsic::masked_load>()) ||
           (isa<GetElementPtrInst>(user) && isLoadedFrom(user));
  });
}

/// The arrays that `loop` reads at `start` plus something, with the types of
/// their elements.
MapVector<Value *, Type *> findArrays(LoadInst *start, const Loop &loop) {
  MapVector<Value *, Type *> arrays;
  SetVector<Value *> sums;
  sums.insert(start);
  for (size_t next = 0; next < sums.size(); ++next) {
    for (User *user : sums[next]->users()) {
      auto *step = dyn_cast<GetElementPtrInst>(user);
      if (isa<SExtInst, ZExtInst, FreezeInst, PHINode>(user) ||
          match(user, m_AddLike(m_Value(), m_Value())))
        sums.insert(user);
      else if (step && loop.contains(step) && step->getNumIndices() == 1 &&
               loop.isLoopInvariant(step->getPointerOperand()) &&
               isLoadedFrom(step))
        arrays.insert(
            {step->getPointerOperand(), step->getSourceElementType()});
    }
  }
  return arrays;
}

} // namespace

void multiramp::cpu::prefetchSegments(Module &module, int64_t lineBytes) {
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    LoopInfo loops((DominatorTree(function)));
    for (Loop *loop : loops.getLoopsInPreorder()) {
      LoadInst *start = loop->isInnermost()
                            ? nullptr
                            : findStart(*loop, module.getDataLayout());
      if (!start)
        continue;
      MapVector<Value *, Type *> arrays = findArrays(start, *loop);
      if (arrays.size() > maxArrays)
        continue;
      IRBuilder<> b(start->getNextNode());
      for (auto [array, element] : arrays) {
        Value *first = b.CreateGEP(element, array, start);
        emitPrefetch(b, first, linesAhead * lineBytes);
      }
    }
  }
}
