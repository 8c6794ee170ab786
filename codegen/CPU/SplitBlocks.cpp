#include "codegen/CPU/SplitBlocks.h"

#include "llvm/IR/Function.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Pass.h"

using namespace llvm;

namespace {

/// Few values live past a store, so a cut there costs least.
constexpr unsigned lengthAtStore = 512;
/// Above the length of a tile that is unrolled for speed.
constexpr unsigned maxLength = 4096;
/// The search for stores to merge takes cubic time in their number.
constexpr unsigned maxStores = 64;

bool writes(const Instruction &instruction) {
  return instruction.mayWriteToMemory() && instruction.getType()->isVoidTy();
}

struct SplitBlocks : FunctionPass {
  static inline char id = 0;
  SplitBlocks() : FunctionPass(id) {}

  StringRef getPassName() const override { return "Split long blocks"; }

  bool runOnFunction(Function &function) override {
    SmallVector<Instruction *> cuts;
    for (BasicBlock &block : function) {
      if (block.size() < 2 * lengthAtStore &&
          count_if(block, writes) <= maxStores)
        continue;
      unsigned length = 0, stores = 0;
      size_t earlier = cuts.size();
      for (Instruction &instruction : drop_end(block)) {
        // Neither may follow a cut.
        if (isa<PHINode, AllocaInst>(instruction)) {
          cuts.truncate(earlier);
          length = stores = 0;
          continue;
        }
        stores += writes(instruction);
        if (++length >= (writes(instruction) ? lengthAtStore : maxLength) ||
            stores == maxStores) {
          cuts.push_back(instruction.getNextNode());
          length = stores = 0;
        }
      }
    }
    // From the end, so that each instruction moves once.
    for (Instruction *cut : reverse(cuts))
      cut->getParent()->splitBasicBlock(cut);
    return !cuts.empty();
  }
};

} // namespace

Pass *multiramp::cpu::createSplitBlocksPass() { return new SplitBlocks; }
