#include "test/Simulator/MergeAccesses.h"

#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace multiramp::sim {

/// Without a machine, LLVM assumes one that has no masked accesses.
static void runPasses(Module &module, TargetMachine *machine,
                      StringRef pipeline) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager callGraph;
  ModuleAnalysisManager modules;
  PassBuilder builder(machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);
  ModulePassManager passes;
  cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(module, modules);
}

void mergeAccesses(Module &module, ChipVendor vendor, std::string_view chip) {
  [[maybe_unused]] static const bool isInitialized = [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    return true;
  }();
  // The NVIDIA chips before sm_100 merge alike.
  bool isAMD = vendor == ChipVendor::AMD;
  Triple triple(isAMD ? "amdgcn-amd-amdhsa" : "nvptx64-nvidia-cuda");
  std::string reason;
  std::unique_ptr<TargetMachine> machine(
      TargetRegistry::lookupTarget(triple, reason)
          ->createTargetMachine(triple, isAMD ? chip : "sm_80", "", {},
                                Reloc::PIC_));
  module.setTargetTriple(triple);
  module.setDataLayout(machine->createDataLayout());
  runPasses(module, machine.get(),
            "separate-const-offset-from-gep,scalarize-masked-mem-intrin,"
            "early-cse,load-store-vectorizer");
  // Merging masks the gaps in a run of accesses.
  runPasses(module, nullptr, "scalarize-masked-mem-intrin");
}

} // namespace multiramp::sim
