// Masks on processors that have no registers for them.

#include "codegen/CPU/Rewrite/Rewrite.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace {

/// A mask is passed as one integer, and few lanes are best left to LLVM.
constexpr unsigned minLanes = 8, maxLanes = 64;
constexpr unsigned wordBytes = 8;

/// Builds `void(to, from, mask)`, which copies the elements whose bits are set.
class CopyHelper {
public:
  CopyHelper(Function &function, unsigned elementBytes)
      : function(function), elementBytes(elementBytes),
        b(function.getContext()) {}

  void build() {
    BasicBlock *entry = newBlock(), *nonEmpty = newBlock();
    BasicBlock *words = newBlock(), *elements = newBlock(), *done = newBlock();
    Value *mask = function.getArg(2);
    b.SetInsertPoint(entry);
    b.CreateCondBr(b.CreateIsNull(mask), done, nonEmpty);

    b.SetInsertPoint(nonEmpty);
    Value *first = offsetOfLowest(mask);
    Value *end = b.CreateMul(
        b.CreateSub(b.getInt64(64), b.CreateBinaryIntrinsic(Intrinsic::ctlz,
                                                            mask, b.getTrue())),
        b.getInt64(elementBytes));
    Value *lastWord = b.CreateSub(end, b.getInt64(wordBytes));
    // Adding the lowest bit clears an unbroken run of bits, and no other.
    Value *carried = b.CreateAdd(mask, b.CreateAnd(mask, b.CreateNeg(mask)));
    Value *isOneRun = b.CreateIsNull(b.CreateAnd(mask, carried));
    b.CreateCondBr(b.CreateAnd(isOneRun, b.CreateICmpSGE(lastWord, first)),
                   words, elements);

    // The last word overlaps the one before it.
    b.SetInsertPoint(words);
    PHINode *offset = b.CreatePHI(b.getInt64Ty(), 2);
    copy(b.CreateBinaryIntrinsic(Intrinsic::smin, offset, lastWord), wordBytes);
    offset->addIncoming(first, nonEmpty);
    offset->addIncoming(b.CreateAdd(offset, b.getInt64(wordBytes)), words);
    b.CreateCondBr(b.CreateICmpSLT(offset, lastWord), words, done);

    b.SetInsertPoint(elements);
    PHINode *left = b.CreatePHI(b.getInt64Ty(), 2);
    copy(offsetOfLowest(left), elementBytes);
    Value *rest = b.CreateAnd(left, b.CreateSub(left, b.getInt64(1)));
    left->addIncoming(mask, nonEmpty);
    left->addIncoming(rest, elements);
    b.CreateCondBr(b.CreateIsNull(rest), done, elements);

    b.SetInsertPoint(done);
    b.CreateRetVoid();
  }

private:
  BasicBlock *newBlock() {
    return BasicBlock::Create(b.getContext(), "", &function);
  }

  Value *offsetOfLowest(Value *mask) {
    return b.CreateMul(
        b.CreateBinaryIntrinsic(Intrinsic::cttz, mask, b.getTrue()),
        b.getInt64(elementBytes));
  }

  void copy(Value *offset, unsigned bytes) {
    Value *data = b.CreateAlignedLoad(
        b.getIntNTy(8 * bytes), b.CreatePtrAdd(function.getArg(1), offset),
        Align());
    b.CreateAlignedStore(data, b.CreatePtrAdd(function.getArg(0), offset),
                         Align());
  }

  Function &function;
  unsigned elementBytes;
  IRBuilder<> b;
};

struct MaskedAccess {
  IntrinsicInst *call;
  bool isLoad;

  Value *pointer() const { return call->getArgOperand(isLoad ? 0 : 1); }
  Value *mask() const { return call->getArgOperand(isLoad ? 1 : 2); }
  /// What is stored, or what inactive lanes load.
  Value *data() const { return call->getArgOperand(isLoad ? 2 : 0); }
};

bool needsHelper(MaskedAccess access, const TargetTransformInfo &target) {
  auto *type = dyn_cast<FixedVectorType>(access.data()->getType());
  if (!type || isa<Constant>(access.mask()) ||
      type->getNumElements() < minLanes || type->getNumElements() > maxLanes ||
      !is_contained({8U, 16U, 32U, 64U}, type->getScalarSizeInBits()))
    return false;
  Align alignment(type->getScalarSizeInBits() / 8);
  return access.isLoad ? !target.isLegalMaskedLoad(type, alignment, 0)
                       : !target.isLegalMaskedStore(type, alignment, 0);
}

/// The helper keeps every register, so a call to it spills no accumulator.
Function *getHelper(Module &module, unsigned elementBytes) {
  std::string name = ("mr.copy_active." + Twine(elementBytes)).str();
  if (Function *known = module.getFunction(name))
    return known;
  IRBuilder<> b(module.getContext());
  Function *helper = Function::Create(
      FunctionType::get(b.getVoidTy(),
                        {b.getPtrTy(), b.getPtrTy(), b.getInt64Ty()}, false),
      GlobalValue::PrivateLinkage, name, module);
  helper->setCallingConv(CallingConv::PreserveAll);
  helper->addFnAttr(Attribute::NoUnwind);
  CopyHelper(*helper, elementBytes).build();
  return helper;
}

/// LLVM would expand the access into a branch for each lane. For 32 bytes that
/// is slow to compile, and has more to do than a copy through the stack.
void copyThroughStack(MaskedAccess access, AllocaInst *slot) {
  IRBuilder<> b(access.call);
  auto *type = cast<FixedVectorType>(access.data()->getType());
  Function *helper =
      getHelper(*access.call->getModule(), type->getScalarSizeInBits() / 8);
  Value *bits = b.CreateZExt(
      b.CreateBitCast(access.mask(), b.getIntNTy(type->getNumElements())),
      b.getInt64Ty());
  Value *to = access.pointer(), *from = slot;
  if (access.isLoad)
    std::swap(to, from);
  b.CreateAlignedStore(access.data(), slot, slot->getAlign());
  b.CreateCall(helper, {to, from, bits})
      ->setCallingConv(helper->getCallingConv());
  if (access.isLoad)
    access.call->replaceAllUsesWith(
        b.CreateAlignedLoad(type, slot, slot->getAlign()));
  access.call->eraseFromParent();
}

void expandMaskedAccesses(Function &function,
                          const TargetTransformInfo &target) {
  DenseMap<Type *, AllocaInst *> slots;
  for (Instruction &instruction :
       make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<IntrinsicInst>(&instruction);
    Intrinsic::ID id = call ? call->getIntrinsicID() : 0;
    MaskedAccess access{call, id == Intrinsic::masked_load};
    if ((!access.isLoad && id != Intrinsic::masked_store) ||
        !needsHelper(access, target))
      continue;
    Type *type = access.data()->getType();
    AllocaInst *&slot = slots[type];
    // A larger alignment would cost the function a frame pointer.
    if (!slot)
      slot = new AllocaInst(type, 0, nullptr, Align(16), "",
                            function.getEntryBlock().begin());
    copyThroughStack(access, slot);
  }
}

/// LLVM would pack a mask that a loop carries into the narrowest lanes that
/// suit it, and unpack it again, in every iteration.
void widenCarriedMask(PHINode &mask) {
  IRBuilder<> b(&mask);
  Type *wideType = mask.getType()->getWithNewBitWidth(32);
  PHINode *wide = b.CreatePHI(wideType, mask.getNumIncomingValues());
  for (auto [value, block] : zip(mask.incoming_values(), mask.blocks())) {
    int known = wide->getBasicBlockIndex(block);
    b.SetInsertPoint(block->getTerminator());
    wide->addIncoming(known < 0 ? b.CreateSExt(value, wideType)
                                : wide->getIncomingValue(known),
                      block);
  }
  b.SetInsertPoint(mask.getParent()->getFirstInsertionPt());
  mask.replaceAllUsesWith(b.CreateIsNeg(wide));
  mask.eraseFromParent();
}

} // namespace

void multiramp::cpu::legalizeMasks(Module &module,
                                   const TargetMachine &machine) {
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    TargetTransformInfo target = machine.getTargetTransformInfo(function);
    expandMaskedAccesses(function, target);
    SmallVector<PHINode *> masks;
    for (BasicBlock &block : function)
      for (PHINode &phi : block.phis())
        if (phi.getType()->isVectorTy() &&
            phi.getType()->isIntOrIntVectorTy(1) &&
            !target.isTypeLegal(phi.getType()))
          masks.push_back(&phi);
    for (PHINode *mask : masks)
      widenCarriedMask(*mask);
  }
}
