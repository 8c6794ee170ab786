#include "codegen/AMDGPU/CoarseAtomics.h"

#include "lib/Runtime/Artifact/KernelSymbols.h"

#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

static void promiseCoarseMemory(Instruction &atomic, bool promises) {
  atomic.setMetadata("amdgpu.no.fine.grained.memory",
                     promises ? MDNode::get(atomic.getContext(), {}) : nullptr);
}

void multiramp::amdgpu::addCoarseVariant(Function &kernel,
                                         const TargetMachine &machine) {
  auto isLoop = [&](AtomicRMWInst *atomic) {
    return machine.getSubtargetImpl(kernel)
               ->getTargetLowering()
               ->shouldExpandAtomicRMWInIR(atomic) ==
           TargetLowering::AtomicExpansionKind::CmpXChg;
  };
  auto gains = [&](Instruction &instruction) {
    auto *atomic = dyn_cast<AtomicRMWInst>(&instruction);
    if (!atomic || !isLoop(atomic))
      return false;
    promiseCoarseMemory(*atomic, true);
    bool isNative = !isLoop(atomic);
    promiseCoarseMemory(*atomic, false);
    return isNative;
  };
  if (none_of(instructions(kernel), gains))
    return;
  ValueToValueMapTy mapping;
  Function *variant = CloneFunction(&kernel, mapping);
  variant->setName(kernel.getName() + kCoarseSuffix);
  for (Instruction &instruction : instructions(variant))
    if (isa<AtomicRMWInst>(instruction))
      promiseCoarseMemory(instruction, true);
}
