#include "codegen/CPU/Wrap/Wrap.h"

#include "codegen/CPU/Permute.h"

using namespace llvm;

void multiramp::cpu::defineLookup(llvm::Function &function,
                                  const Target &target) {
  IRBuilder<> b(BasicBlock::Create(function.getContext(), "", &function));
  Value *table = function.getArg(0);
  Value *indices = b.CreateAnd(function.getArg(1), countLanes(table) - 1);
  b.CreateRet(permute(b, target, table, indices));
}
