#include "codegen/Common/NarrowExtrema.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

static bool isFloatExtremum(const IntrinsicInst &call) {
  return is_contained({Intrinsic::minnum, Intrinsic::maxnum, Intrinsic::minimum,
                       Intrinsic::maximum, Intrinsic::vector_reduce_fmin,
                       Intrinsic::vector_reduce_fmax,
                       Intrinsic::vector_reduce_fminimum,
                       Intrinsic::vector_reduce_fmaximum},
                      call.getIntrinsicID());
}

void multiramp::widenExtrema(Function &function, Type *narrow) {
  for (Instruction &instruction :
       make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<IntrinsicInst>(&instruction);
    if (!call || call->getType()->getScalarType() != narrow ||
        !isFloatExtremum(*call))
      continue;
    IRBuilder<> b(call);
    auto widen = [&](Type *type) {
      return type->getWithNewType(b.getFloatTy());
    };
    SmallVector<Value *> operands;
    for (Value *operand : call->args())
      operands.push_back(b.CreateFPExt(operand, widen(operand->getType())));
    Value *wide = b.CreateIntrinsic(widen(call->getType()),
                                    call->getIntrinsicID(), operands, call);
    call->replaceAllUsesWith(b.CreateFPTrunc(wide, call->getType()));
    call->eraseFromParent();
  }
}
