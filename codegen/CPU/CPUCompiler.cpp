#include "codegen/CPU/CPUCompiler.h"

#include "codegen/CPU/Features.h"
#include "codegen/CPU/Header.h"
#include "codegen/CPU/Lower/Lower.h"
#include "codegen/CPU/Wrap/Wrap.h"
#include "codegen/Common/LowerToLLVM.h"
#include "codegen/Common/MachineCode.h"
#include "codegen/Common/RunPasses.h"
#include "multiramp/Passes/ExpandMath.h"
#include "multiramp/Passes/Pipeline.h"
#include "multiramp/Passes/PlanLaunches.h"
#include "multiramp/Passes/Simplify.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::cpu;

namespace {

LogicalResult runCPUPasses(Program &program, const Target &target) {
  return runPasses(*program.module, [&](OpPassManager &passes) {
    passes.addPass(createSimplifyPass());
    passes.addPass(createPlanLaunchesPass());
    addVectorPasses(passes, getVectorOptions(target));
    bool isX86 = target.triple.isX86();
    passes.addPass(createExpandMathPass(
        {.hasFma = !isX86 || target.hasFeature("fma"),
         .hasRounding = !isX86 || target.hasFeature("sse4.1")}));
  });
}

/// An entry without a loop mostly checks arguments and starts launches. LLVM's
/// quick instruction selector does that well enough, in much less time.
void compileGlueQuickly(llvm::Module &module, const Inventory &inventory) {
  if (!inventory.entry || inventory.bodies.empty())
    return;
  llvm::Function &entry = *module.getFunction(inventory.entry->symbol);
  SmallVector<std::pair<const llvm::BasicBlock *, const llvm::BasicBlock *>>
      backEdges;
  llvm::FindFunctionBackedges(entry, backEdges);
  auto computes = [](const llvm::Instruction &instruction) {
    return instruction.getType()->isVectorTy() ||
           instruction.getType()->is16bitFPTy();
  };
  if (backEdges.empty() && llvm::none_of(llvm::instructions(entry), computes)) {
    entry.addFnAttr(llvm::Attribute::NoInline);
    entry.addFnAttr(llvm::Attribute::OptimizeNone);
  }
}

Result<std::string> generateCode(llvm::Module &module,
                                 llvm::TargetMachine &machine,
                                 const Inventory &inventory,
                                 const Target &target, OutputForm form) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (llvm::verifyModule(module, &stream))
    return Error{"the generated LLVM IR is invalid: " + text};
  optimizeLLVMIR(module, machine);
  expandNarrowFloats(module, target);
  legalizeMasks(module, machine);
  compileGlueQuickly(module, inventory);
  if (form == OutputForm::LLVM) {
    stream << module;
    return text;
  }
  return emitMachineCode(module, machine,
                         form == OutputForm::Assembly
                             ? llvm::CodeGenFileType::AssemblyFile
                             : llvm::CodeGenFileType::ObjectFile);
}

struct Output {
  Inventory inventory;
  std::string code;
};

FailureOr<Output> compile(Program &program, const Target &target,
                          OutputForm form) {
  Location loc = program.getEntry().getLoc();
  auto machine = createTargetMachine(target);
  if (!machine)
    return emitError(loc) << machine.error().message;
  if (failed(runCPUPasses(program, target)))
    return failure();
  FailureOr<Inventory> inventory = lowerToCalls(program);
  if (failed(inventory))
    return failure();

  llvm::LLVMContext context;
  context.setDiscardValueNames(form != OutputForm::LLVM);
  std::unique_ptr<llvm::Module> module =
      lowerToLLVMIR(*program.module, **machine, context, ignoreMemorySpaces);
  if (!module)
    return failure();
  wrapForRuntime(*module, *inventory, target);
  Result<std::string> code =
      generateCode(*module, **machine, *inventory, target, form);
  if (!code)
    return emitError(loc) << code.error().message;
  return Output{std::move(*inventory), std::move(*code)};
}

FailureOr<std::string> emitHeader(Program &program) {
  auto kernels = program.module->getOps<gpu::GPUModuleOp>();
  if (!kernels.empty())
    return (*kernels.begin()).emitError()
           << "hand-scheduled kernels need the runtime, so they have no C "
              "header; emit an artifact";
  return printHeader(program.entryName, program.signature);
}

} // namespace

FailureOr<Artifact> multiramp::compileForCPU(Program &program,
                                             const Target &target) {
  FailureOr<Output> output = compile(program, target, OutputForm::Binary);
  if (failed(output))
    return failure();
  Artifact artifact;
  artifact.backend = target.getBackend();
  artifact.target = target.cpu;
  artifact.targetFeatures = getRequiredFeatures(target);
  artifact.kind = program.isKernel ? EntryKind::Grid : EntryKind::Function;
  artifact.signature = program.signature;
  artifact.code = std::move(output->code);
  for (const KernelFunction &kernel : output->inventory.kernels)
    artifact.kernels.push_back(kernel.description);
  artifact.entry = program.isKernel ? artifact.kernels.front().name
                                    : output->inventory.entry->symbol;
  return artifact;
}

FailureOr<std::string>
multiramp::emitForCPU(Program &program, const Target &target, OutputForm form) {
  if (form == OutputForm::Header)
    return emitHeader(program);
  if (form == OutputForm::MLIR) {
    if (failed(runCPUPasses(program, target)))
      return failure();
    return printIR(*program.module);
  }
  FailureOr<Output> output = compile(program, target, form);
  if (failed(output))
    return failure();
  return std::move(output->code);
}
