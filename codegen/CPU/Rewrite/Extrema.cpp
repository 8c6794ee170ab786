// x86's minimum and maximum give their second operand for a NaN and for two
// zeros. LLVM mends that with a chain of tests and blends. Taking the operands
// in both orders is quicker: the two results differ only in those cases, and
// then they are the two operands.

#include "codegen/CPU/Rewrite/Rewrite.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

static bool needsMending(const IntrinsicInst &call) {
  Type *element = call.getType()->getScalarType();
  return (call.getIntrinsicID() == Intrinsic::minimum ||
          call.getIntrinsicID() == Intrinsic::maximum) &&
         call.getType()->isVectorTy() &&
         (element->isFloatTy() || element->isDoubleTy()) &&
         !call.hasNoSignedZeros() && none_of(call.args(), IsaPred<Constant>);
}

static Value *takeBothWays(IntrinsicInst &call) {
  IRBuilder<> b(&call);
  bool isMinimum = call.getIntrinsicID() == Intrinsic::minimum;
  auto *bits = VectorType::getInteger(cast<VectorType>(call.getType()));
  auto pick = [&](unsigned first) {
    Value *lhs = call.getArgOperand(first), *rhs = call.getArgOperand(!first);
    Value *wins =
        isMinimum ? b.CreateFCmpOLT(lhs, rhs) : b.CreateFCmpOGT(lhs, rhs);
    return b.CreateBitCast(b.CreateSelect(wins, lhs, rhs), bits);
  };
  Value *one = pick(0), *other = pick(1);
  // A NaN stays one whatever bits are added to it.
  Value *result = b.CreateOr(one, other);
  if (!isMinimum) {
    APInt sign = APInt::getSignMask(bits->getScalarSizeInBits());
    result = b.CreateXor(result, b.CreateAnd(b.CreateXor(one, other), sign));
  }
  return b.CreateBitCast(result, call.getType());
}

void multiramp::cpu::expandFloatExtrema(Module &module) {
  for (llvm::Function &function : module)
    for (Instruction &op : make_early_inc_range(instructions(function)))
      if (auto *call = dyn_cast<IntrinsicInst>(&op);
          call && needsMending(*call)) {
        call->replaceAllUsesWith(takeBothWays(*call));
        call->eraseFromParent();
      }
}
