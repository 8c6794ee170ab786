// A register tile touches its destination only after its reduction, in rows
// that no prefetcher expects. The reduction is long enough to hide those misses
// if they start before it.

#include "codegen/CPU/Rewrite/LoopAddress.h"
#include "codegen/CPU/Rewrite/Rewrite.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace multiramp::cpu;

/// With fewer sums, the processor runs ahead into the next tile by itself.
static constexpr size_t minSums = 12;
/// A shorter reduction ends before the lines arrive.
static constexpr uint64_t minIterations = 32;
/// The most instructions from a sum to its store, and behind an address.
static constexpr unsigned maxDepth = 8;

/// The stores that `value` reaches after `loop`.
static void findStores(Value *value, const Loop &loop, unsigned depth,
                       SetVector<StoreInst *> &stores) {
  for (User *user : value->users()) {
    auto *instruction = cast<Instruction>(user);
    if (loop.contains(instruction))
      continue;
    if (auto *store = dyn_cast<StoreInst>(instruction))
      stores.insert(store);
    else if (depth < maxDepth && instruction->getType() == value->getType() &&
             instruction->hasOneUse())
      findStores(instruction, loop, depth + 1, stores);
  }
}

namespace {
/// Computes addresses ahead of a loop.
class AddressHoister {
public:
  AddressHoister(Instruction *place, const DominatorTree &dominators)
      : place(place), dominators(dominators) {}

  /// Null if `value` depends on something that cannot be repeated there.
  Value *hoist(Value *value, unsigned depth = 0) {
    auto *instruction = dyn_cast<Instruction>(value);
    if (!instruction || dominators.dominates(instruction, place))
      return value;
    if (auto known = copies.find(value); known != copies.end())
      return known->second;
    if (depth == maxDepth ||
        !isa<GetElementPtrInst, BinaryOperator, CastInst>(instruction) ||
        !isSafeToSpeculativelyExecute(instruction))
      return nullptr;
    SmallVector<Value *, 2> operands;
    for (Value *operand : instruction->operands())
      if (!operands.emplace_back(hoist(operand, depth + 1)))
        return nullptr;
    Instruction *copy = instruction->clone();
    for (auto [use, operand] : zip_equal(copy->operands(), operands))
      use.set(operand);
    copy->dropPoisonGeneratingAnnotations();
    copy->insertBefore(place->getIterator());
    return copies[value] = copy;
  }

private:
  Instruction *place;
  const DominatorTree &dominators;
  DenseMap<Value *, Value *> copies;
};
} // namespace

static bool isShort(const Loop &loop) {
  ICmpInst *test = loop.getLatchCmpInst();
  auto *end = test ? dyn_cast<ConstantInt>(test->getOperand(1)) : nullptr;
  return end && end->getValue().ult(minIterations);
}

static void prefetchAhead(const Loop &loop, BasicBlock &beforeLoop,
                          const DominatorTree &dominators, int64_t lineBytes) {
  SetVector<StoreInst *> stores;
  for (PHINode &sum : loop.getHeader()->phis())
    if (sum.getType()->isVectorTy())
      findStores(sum.getIncomingValueForBlock(loop.getHeader()), loop, 0,
                 stores);
  if (stores.size() < minSums)
    return;
  const DataLayout &layout = beforeLoop.getDataLayout();
  IRBuilder<> b(beforeLoop.getTerminator());
  AddressHoister hoister(beforeLoop.getTerminator(), dominators);
  for (StoreInst *store : stores) {
    APInt offset(64, 0);
    store->getPointerOperand()->stripAndAccumulateConstantOffsets(
        layout, offset, /*AllowNonInbounds=*/true);
    if (offset.srem(lineBytes) != 0)
      continue;
    if (Value *address = hoister.hoist(store->getPointerOperand()))
      emitPrefetch(b, address, 0);
  }
}

void multiramp::cpu::prefetchDestinations(Module &module, int64_t lineBytes) {
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    for (Loop *loop : loops.getLoopsInPreorder())
      if (BasicBlock *before = loop->getLoopPredecessor();
          before && loop->getNumBlocks() == 1 && !isShort(*loop))
        prefetchAhead(*loop, *before, dominators, lineBytes);
  }
}
