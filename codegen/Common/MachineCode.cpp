#include "codegen/Common/MachineCode.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace {

// Descriptors must be taken apart before inlining, which keeps `noalias` only
// for pointers that it can trace to a parameter.
constexpr StringLiteral pipeline =
    "function(instsimplify),always-inline,globaldce,"
    "function(sroa,early-cse,simplifycfg,"
    "instcombine<max-iterations=1;no-verify-fixpoint>,"
    "loop-mssa(loop-rotate,licm),early-cse<memssa>,simplifycfg)";

/// Loop strength reduction skips an address whose formula has a division that
/// might trap, such as the one that finds a thread's task. A frozen quotient is
/// a plain value to it.
void hideDivisions(Function &function) {
  for (Instruction &instruction : instructions(function)) {
    if (!instruction.isIntDivRem() || isa<Constant>(instruction.getOperand(1)))
      continue;
    auto *frozen =
        new FreezeInst(&instruction, "", std::next(instruction.getIterator()));
    instruction.replaceAllUsesWith(frozen);
    frozen->setOperand(0, &instruction);
  }
}

} // namespace

multiramp::Result<std::unique_ptr<TargetMachine>>
multiramp::createTargetMachine(const Target &target) {
  initializeLLVMTargets();
  std::string reason;
  const llvm::Target *backend =
      TargetRegistry::lookupTarget(target.triple, reason);
  if (!backend)
    return Error{"cannot generate code for '" + target.name + "': " + reason};
  // LLVM rounds to bf16 with the first two of these, which flush denormals.
  // SSE4a has no VEX encoding, and mixing it with AVX code stalls the core.
  std::string features = target.features;
  if (target.triple.isX86())
    features += ",-avx512bf16,-avxneconvert,-sse4a";
  return std::unique_ptr<TargetMachine>(backend->createTargetMachine(
      target.triple, target.cpu, features, TargetOptions(), Reloc::PIC_,
      CodeModel::Small, CodeGenOptLevel::Default));
}

void multiramp::optimizeLLVMIR(Module &module, TargetMachine &machine,
                               StringRef lastPasses) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager callGraph;
  ModuleAnalysisManager modules;
  PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);

  ModulePassManager passes;
  cantFail(builder.parsePassPipeline(passes, pipeline));
  if (!lastPasses.empty())
    cantFail(builder.parsePassPipeline(passes, lastPasses));
  passes.run(module, modules);
  for_each(module, hideDivisions);
}
