// A tile comes slice by slice, in an order that keeps few registers live.
// LLVM's scheduler for AArch64 starts the loads of later slices so early that
// they spill. It is still wanted, as it finds the pairs for `ldp` and `stp`.

#include "codegen/CPU/Rewrite/Rewrite.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"

using namespace llvm;

/// A stretch with fewer vector values than there are registers cannot spill.
static constexpr unsigned registers = 32;

/// No instruction, but no access is moved across it.
static void insertFence(Instruction &before) {
  IRBuilder<> b(&before);
  b.CreateCall(InlineAsm::get(FunctionType::get(b.getVoidTy(), false), "", "",
                              /*hasSideEffects=*/true));
}

static void fenceSlices(BasicBlock &block) {
  unsigned values = 0;
  bool followsStore = false;
  for (Instruction &instruction : block) {
    if (isa<LoadInst>(instruction) && followsStore && values >= registers) {
      insertFence(instruction);
      values = 0;
    }
    if (isa<LoadInst, StoreInst>(instruction))
      followsStore = isa<StoreInst>(instruction);
    values += instruction.getType()->isVectorTy();
  }
}

void multiramp::cpu::keepLoadsInTheirSlices(Module &module) {
  for (llvm::Function &function : module)
    for_each(function, fenceSlices);
}
