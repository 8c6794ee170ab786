#include "codegen/Common/MachineCode.h"

#include "lib/Support/Errors.h"

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/LegacyPassManager.h"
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
/// might trap, such as the one that finds a launch's tile. A frozen quotient is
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

/// Without a handler, LLVM prints an error and ends the process.
struct ErrorRecorder : DiagnosticHandler {
  explicit ErrorRecorder(std::string &firstError) : firstError(firstError) {}

  bool handleDiagnostics(const DiagnosticInfo &diagnostic) override {
    if (diagnostic.getSeverity() == DS_Error && firstError.empty()) {
      raw_string_ostream stream(firstError);
      DiagnosticPrinterRawOStream printer(stream);
      diagnostic.print(printer);
    }
    return true;
  }

  std::string &firstError;
};

} // namespace

multiramp::Result<std::unique_ptr<TargetMachine>>
multiramp::createTargetMachine(const Target &target) {
  initializeLLVMTargets();
  std::string reason;
  const llvm::Target *backend =
      TargetRegistry::lookupTarget(target.triple, reason);
  if (!backend)
    return Error{"cannot generate code for '" + target.name + "': " + reason};
  // LLVM rounds to bf16 with these instructions, which flush denormals.
  std::string features = target.features;
  if (target.triple.isX86())
    features += ",-avx512bf16,-avxneconvert";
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

multiramp::Result<void> multiramp::addCodeGenPasses(legacy::PassManager &passes,
                                                    TargetMachine &machine,
                                                    raw_pwrite_stream &stream,
                                                    CodeGenFileType type) {
  if (machine.addPassesToEmitFile(passes, stream, nullptr, type))
    return Error{"LLVM cannot write this kind of file for the target"};
  return {};
}

multiramp::Result<void> multiramp::runCodeGenPasses(legacy::PassManager &passes,
                                                    Module &module) {
  LLVMContext &context = module.getContext();
  std::string firstError;
  context.setDiagnosticHandler(std::make_unique<ErrorRecorder>(firstError));
  passes.run(module);
  context.setDiagnosticHandler(std::make_unique<DiagnosticHandler>());
  if (!firstError.empty())
    return Error{"LLVM cannot generate code: " + firstError};
  return {};
}

multiramp::Result<std::string>
multiramp::emitMachineCode(Module &module, TargetMachine &machine,
                           CodeGenFileType type) {
  SmallString<0> code;
  raw_svector_ostream stream(code);
  legacy::PassManager passes;
  MULTIRAMP_TRY(addCodeGenPasses(passes, machine, stream, type));
  MULTIRAMP_TRY(runCodeGenPasses(passes, module));
  return std::string(code);
}
