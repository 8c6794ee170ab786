// AVX-512 shifts lanes out of two registers with `valignd`. LLVM picks that
// only for integers, and for floats a permutation that needs a table and a
// copy.

#include "codegen/CPU/Rewrite/Rewrite.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

static bool shiftsFloats(const ShuffleVectorInst &shuffle) {
  Type *element = shuffle.getType()->getElementType();
  if ((!element->isFloatTy() && !element->isDoubleTy()) ||
      shuffle.changesLength())
    return false;
  SmallVector<int> mask(shuffle.getShuffleMask());
  int lanes = std::ssize(mask), start = 0;
  if (mask.front() >= lanes)
    ShuffleVectorInst::commuteShuffleMask(mask, lanes);
  return ShuffleVectorInst::isSpliceMask(mask, lanes, start) && start != 0;
}

void multiramp::cpu::shiftFloatsAsIntegers(Module &module) {
  for (llvm::Function &function : module)
    for (Instruction &op : make_early_inc_range(instructions(function))) {
      auto *shuffle = dyn_cast<ShuffleVectorInst>(&op);
      if (!shuffle || !shiftsFloats(*shuffle))
        continue;
      IRBuilder<> b(shuffle);
      Type *bits = VectorType::getInteger(shuffle->getType());
      Value *first = b.CreateBitCast(shuffle->getOperand(0), bits);
      Value *second = b.CreateBitCast(shuffle->getOperand(1), bits);
      shuffle->replaceAllUsesWith(b.CreateBitCast(
          b.CreateShuffleVector(first, second, shuffle->getShuffleMask()),
          shuffle->getType()));
      shuffle->eraseFromParent();
    }
}
