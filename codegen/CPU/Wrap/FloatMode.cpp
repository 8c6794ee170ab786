// Makes generated functions set the floating-point mode themselves.
//
// LLVM does not order arithmetic against a change of mode. So this runs after
// every pass that could move code between blocks. The mode is set in a block
// before all arithmetic, and restored after the stores that use its results.

#include "codegen/CPU/Wrap/Wrap.h"
#include "lib/Support/FloatEnvironment.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace multiramp;
using namespace multiramp::cpu;

namespace {

/// Emits what `DefaultFloatMode` does, in one function.
class ModeSwitch {
public:
  ModeSwitch(llvm::Function &function, bool flushesDenormals)
      : b(&*function.front().getFirstNonPHIOrDbgOrAlloca()),
        flushesDenormals(flushesDenormals) {
    // An alloca is static only in the entry block, which is about to be split.
    for (Instruction &instruction : make_early_inc_range(
             make_range(b.GetInsertPoint(), function.front().end())))
      if (auto *alloca = dyn_cast<AllocaInst>(&instruction);
          alloca && alloca->isStaticAlloca())
        alloca->moveBefore(b.GetInsertPoint());
    if (function.getParent()->getTargetTriple().isX86())
      enterOnX86();
    else
      enterOnAArch64();
  }

  void restoreBefore(ReturnInst *exit) {
    b.SetInsertPoint(exit);
    if (savedMxcsr) {
      b.CreateIntrinsic(Intrinsic::x86_sse_ldmxcsr, {savedMxcsr});
      return;
    }
    writeIfChanged(Intrinsic::aarch64_set_fpcr,
                   read(Intrinsic::aarch64_get_fpcr), savedFpcr);
    b.SetInsertPoint(exit);
    writeIfChanged(Intrinsic::aarch64_set_fpsr,
                   read(Intrinsic::aarch64_get_fpsr), savedFpsr);
  }

private:
  void enterOnX86() {
    Value *modes = b.getInt32(mxcsr::kDefaultModes |
                              (flushesDenormals ? mxcsr::kFlushDenormals : 0));
    savedMxcsr = b.CreateAlloca(b.getInt32Ty());
    Value *wantedMxcsr = b.CreateAlloca(b.getInt32Ty());
    b.CreateIntrinsic(Intrinsic::x86_sse_stmxcsr, {savedMxcsr});
    Value *current = b.CreateLoad(b.getInt32Ty(), savedMxcsr);
    Value *wanted = b.CreateOr(b.CreateAnd(current, mxcsr::kFlags), modes);
    continueIfDifferent(current, wanted);
    b.CreateStore(wanted, wantedMxcsr);
    b.CreateIntrinsic(Intrinsic::x86_sse_ldmxcsr, {wantedMxcsr});
  }

  void enterOnAArch64() {
    savedFpcr = read(Intrinsic::aarch64_get_fpcr);
    savedFpsr = read(Intrinsic::aarch64_get_fpsr);
    writeIfChanged(Intrinsic::aarch64_set_fpcr, savedFpcr,
                   b.getInt64(fpcr::kDefaultModes |
                              (flushesDenormals ? fpcr::kFlushDenormals : 0)));
  }

  Value *read(Intrinsic::ID getter) {
    return b.CreateIntrinsic(getter, ArrayRef<Value *>());
  }

  void writeIfChanged(Intrinsic::ID setter, Value *current, Value *wanted) {
    continueIfDifferent(current, wanted);
    b.CreateIntrinsic(setter, {wanted});
  }

  /// What is emitted next runs only if the two differ.
  void continueIfDifferent(Value *current, Value *wanted) {
    Value *differs = b.CreateICmpNE(current, wanted);
    b.SetInsertPoint(SplitBlockAndInsertIfThen(
        differs, b.GetInsertPoint(), /*Unreachable=*/false,
        MDBuilder(b.getContext()).createUnlikelyBranchWeights()));
  }

  IRBuilder<> b;
  bool flushesDenormals;
  /// The address of the caller's value.
  Value *savedMxcsr = nullptr;
  Value *savedFpcr = nullptr;
  Value *savedFpsr = nullptr;
};

void switchAndRestore(llvm::Function &function, bool flushesDenormals) {
  SmallVector<ReturnInst *> exits;
  for (BasicBlock &block : function)
    if (auto *exit = dyn_cast<ReturnInst>(block.getTerminator()))
      exits.push_back(exit);
  ModeSwitch mode(function, flushesDenormals);
  for (ReturnInst *exit : exits)
    mode.restoreBefore(exit);
}

} // namespace

void cpu::assumeFlushedDenormals(llvm::Module &module) {
  for (llvm::Function &function : module)
    if (!function.isDeclaration())
      function.addFnAttr("denormal-fp-math",
                         DenormalMode::getPreserveSign().str());
}

void cpu::setFloatModeOnEntry(llvm::Module &module,
                              const LoweredProgram &lowered,
                              bool flushesDenormals) {
  if (lowered.entry)
    switchAndRestore(*module.getFunction(lowered.entry->symbol),
                     flushesDenormals);
  for (const BodyFunction &body : lowered.bodies)
    if (llvm::Function *task = module.getFunction(body.getTaskName());
        task && !task->isDeclaration())
      switchAndRestore(*task, flushesDenormals);
  // Only the runtime calls a hand-scheduled kernel, in the default mode, and it
  // restores the mode after the last group. A work-item must not, since others
  // that share its thread may still wait at a barrier.
  if (flushesDenormals)
    for (const KernelFunction &kernel : lowered.kernels)
      ModeSwitch(*module.getFunction(kernel.description.name),
                 flushesDenormals);
}
