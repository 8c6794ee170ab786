// Without an instruction for it, LLVM gives a masked gather a branch for
// each lane, and those are often mispredicted. Here an inactive lane loads what
// the first active one does, so only the empty mask takes a branch.

#include "codegen/CPU/Rewrite/Rewrite.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;

enum GatherOperand { Addresses, Mask, Inactive };

static void loadEachLane(CallInst *gather, GetElementPtrInst *addresses) {
  auto *type = cast<FixedVectorType>(gather->getType());
  unsigned lanes = type->getNumElements();
  Value *inactive = gather->getArgOperand(Inactive);
  BasicBlock *before = gather->getParent();
  IRBuilder<> b(gather);
  Value *mask = gather->getArgOperand(Mask);
  Value *bits = b.CreateBitCast(mask, b.getIntNTy(lanes));
  Instruction *end = SplitBlockAndInsertIfThen(b.CreateIsNotNull(bits), gather,
                                               /*Unreachable=*/false);
  b.SetInsertPoint(end);

  // An address extends its index, and narrow lanes are cheaper to take apart.
  Value *indices = addresses->getOperand(1);
  match(indices, m_SExt(m_Value(indices)));
  Value *first = b.CreateExtractElement(
      indices, b.CreateBinaryIntrinsic(Intrinsic::cttz, bits, b.getTrue()));
  indices = b.CreateSelect(mask, indices, b.CreateVectorSplat(lanes, first));
  Value *loaded = PoisonValue::get(type);
  for (unsigned lane = 0; lane < lanes; ++lane) {
    Value *address = b.CreateGEP(addresses->getSourceElementType(),
                                 addresses->getPointerOperand(),
                                 b.CreateExtractElement(indices, lane));
    Value *element =
        b.CreateAlignedLoad(type->getElementType(), address,
                            gather->getParamAlign(Addresses).valueOrOne());
    loaded = b.CreateInsertElement(loaded, element, lane);
  }
  loaded = b.CreateSelect(mask, loaded, inactive);

  b.SetInsertPoint(gather);
  PHINode *result = b.CreatePHI(type, 2);
  result->addIncoming(inactive, before);
  result->addIncoming(loaded, end->getParent());
  gather->replaceAllUsesWith(result);
  gather->eraseFromParent();
}

static bool isInstruction(CallInst *gather, const TargetMachine &machine) {
  TargetTransformInfo target =
      machine.getTargetTransformInfo(*gather->getFunction());
  auto *type = cast<VectorType>(gather->getType());
  Align alignment = gather->getParamAlign(Addresses).valueOrOne();
  return target.isLegalMaskedGather(type, alignment) &&
         !target.forceScalarizeMaskedGather(type, alignment);
}

void multiramp::cpu::expandMaskedGathers(Module &module,
                                         const TargetMachine &machine) {
  SmallVector<std::pair<CallInst *, GetElementPtrInst *>> gathers;
  for (Function &function : module) {
    if (function.getIntrinsicID() != Intrinsic::masked_gather)
      continue;
    for (User *user : function.users()) {
      auto *gather = cast<CallInst>(user);
      auto *addresses =
          dyn_cast<GetElementPtrInst>(gather->getArgOperand(Addresses));
      if (addresses && addresses->getNumIndices() == 1 &&
          addresses->getPointerOperandType()->isPointerTy() &&
          !isa<Constant>(gather->getArgOperand(Mask)) &&
          !isInstruction(gather, machine))
        gathers.emplace_back(gather, addresses);
    }
  }
  for (auto [gather, addresses] : gathers)
    loadEachLane(gather, addresses);
}
