#include "codegen/CPU/Wrap/Support.h"
#include "codegen/CPU/Wrap/Wrap.h"

#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace multiramp;
using namespace multiramp::cpu;

namespace {

SmallVector<CallInst *> findCalls(Module &module, StringRef name) {
  SmallVector<CallInst *> calls;
  if (llvm::Function *callee = module.getFunction(name))
    for (User *user : callee->users())
      calls.push_back(cast<CallInst>(user));
  return calls;
}

/// A block that returns. The function's wrapper cleans up, and ignores results.
BasicBlock *createExit(llvm::Function &function) {
  IRBuilder<> b(BasicBlock::Create(function.getContext(), "exit", &function));
  if (Type *type = function.getReturnType(); type->isVoidTy())
    b.CreateRetVoid();
  else
    b.CreateRet(PoisonValue::get(type));
  return b.GetInsertBlock();
}

/// Replaces `call` by a branch, and gives the block that it ends.
BasicBlock *leaveUnless(Value *holds, CallInst *call, BasicBlock *exit) {
  BasicBlock *before = call->getParent();
  BasicBlock *after = before->splitBasicBlock(call);
  before->getTerminator()->eraseFromParent();
  IRBuilder<>(before).CreateCondBr(
      holds, after, exit,
      MDBuilder(call->getContext()).createLikelyBranchWeights());
  call->eraseFromParent();
  return before;
}

enum CheckOperand { Holds, Frame, Message, Offset, Count, FirstValue };

/// All checks of a function share one block, so that each costs only a branch.
class FailedCheck {
public:
  FailedCheck(CallInst *check, const LoweredProgram &lowered)
      : exit(createExit(*check->getFunction())) {
    unsigned valueCount = check->arg_size() - FirstValue;
    IRBuilder<> b(&check->getFunction()->front().front());
    Value *values = b.CreateAlloca(b.getInt64Ty(), b.getInt32(valueCount));
    b.SetInsertPoint(exit->getTerminator());
    operands.push_back(b.CreatePHI(b.getPtrTy(), 0));
    for (unsigned index = 0; index <= valueCount; ++index)
      operands.push_back(b.CreatePHI(b.getInt64Ty(), 0));
    for (auto [index, value] : enumerate(drop_begin(operands, 2)))
      b.CreateStore(value, b.CreateConstGEP1_32(b.getInt64Ty(), values, index));
    bool isKernel = any_of(lowered.kernels, [&](const auto &kernel) {
      return kernel.name == check->getFunction()->getName();
    });
    callSupport(
        b, isKernel ? refuseItemsName : refuseName,
        {check->getArgOperand(Frame), operands[0], values, operands[1]});
  }

  void add(CallInst *check, ArrayRef<std::string> messages) {
    auto *message = cast<ConstantInt>(check->getArgOperand(Message));
    IRBuilder<> b(check);
    Value *text =
        b.CreateGlobalString(messages[message->getZExtValue()], "message");
    SmallVector<Value *> incoming = {
        b.CreatePtrAdd(text, check->getArgOperand(Offset))};
    append_range(incoming, drop_begin(check->args(), Count));
    BasicBlock *from = leaveUnless(check->getArgOperand(Holds), check, exit);
    for (auto [operand, value] : zip(operands, incoming))
      operand->addIncoming(value, from);
  }

private:
  BasicBlock *exit;
  /// The message, the count and the values.
  SmallVector<PHINode *> operands;
};

} // namespace

void cpu::expandExits(Module &module, const LoweredProgram &lowered) {
  DenseMap<llvm::Function *, FailedCheck> refusals;
  for (CallInst *check : findCalls(module, checkName))
    refusals.try_emplace(check->getFunction(), check, lowered)
        .first->second.add(check, lowered.messages);

  for (CallInst *call : findCalls(module, exitIfFailedName)) {
    IRBuilder<> b(call);
    Value *failed =
        callSupport(b, hasFailedName, call->getArgOperand(0), b.getInt1Ty());
    Value *succeeded = b.CreateNot(failed);
    leaveUnless(succeeded, call, createExit(*call->getFunction()));
  }
}
