#include "codegen/CPU/CPUCompiler.h"

#include "codegen/CPU/Features.h"
#include "codegen/CPU/Globals.h"
#include "codegen/CPU/Header.h"
#include "codegen/CPU/Lower/Lower.h"
#include "codegen/CPU/Parts.h"
#include "codegen/CPU/Rewrite/Rewrite.h"
#include "codegen/CPU/Wrap/Wrap.h"
#include "codegen/Common/LowerToLLVM.h"
#include "codegen/Common/MachineCode.h"
#include "codegen/Common/RunPasses.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::cpu;

namespace {

/// Rewrites what would send the quick selector back to the slow one.
void suitQuickSelector(llvm::Function &entry) {
  for (llvm::Instruction &instruction :
       llvm::make_early_inc_range(llvm::instructions(entry))) {
    if (auto *extremum = dyn_cast<llvm::MinMaxIntrinsic>(&instruction)) {
      llvm::IRBuilder<> b(extremum);
      llvm::Value *lhs = extremum->getLHS(), *rhs = extremum->getRHS();
      extremum->replaceAllUsesWith(b.CreateSelect(
          b.CreateICmp(extremum->getPredicate(), lhs, rhs), lhs, rhs));
      extremum->eraseFromParent();
    } else if (llvm::Value *address =
                   llvm::getLoadStorePointerOperand(&instruction);
               isa_and_present<llvm::AllocaInst>(address)) {
      // The status of the call: no other thread runs while the entry does.
      if (auto *store = dyn_cast<llvm::StoreInst>(&instruction))
        store->setAtomic(llvm::AtomicOrdering::NotAtomic);
    }
  }
}

/// An entry without a loop mostly checks arguments and starts launches. LLVM's
/// quick instruction selector does that well enough, in much less time.
void compileGlueQuickly(llvm::Module &module, const LoweredProgram &lowered) {
  if (!lowered.entry || lowered.bodies.empty())
    return;
  llvm::Function &entry = *module.getFunction(lowered.entry->symbol);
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
    suitQuickSelector(entry);
  }
}

Result<std::string> generateCode(llvm::Module &module, CodeGenerator &generator,
                                 const LoweredProgram &lowered,
                                 const Target &target, OutputForm form,
                                 bool flushDenormals) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (llvm::verifyModule(module, &stream))
    return Error{"the generated LLVM IR is invalid: " + text};
  llvm::TargetMachine &machine = generator.getMachine();
  if (flushDenormals)
    assumeFlushedDenormals(module);
  optimizeLLVMIR(module, machine);
  prefetchDestinations(module, target.machine.lineBytes);
  simplifyLoopExits(module);
  expandCompressingStores(module, target);
  streamStores(module, lowered, target.machine);
  prefetchSegments(module, target.machine.lineBytes);
  expandDivisions(module);
  expandNarrowFloats(module, target);
  expandMaskedGathers(module, machine);
  legalizeMasks(module, machine);
  if (target.triple.isX86()) {
    expandFloatExtrema(module);
    shiftFloatsAsIntegers(module);
  }
  if (target.triple.isAArch64()) {
    suitShufflesToNeon(module);
    keepLoadsInTheirSlices(module);
  }

  hoistRowBases(module);
  if (target.machine.needsPrefetches)
    prefetchStrips(module, target.machine.lineBytes);
  compileGlueQuickly(module, lowered);
  // The runtime sets the default mode around the code of an artifact. Every
  // other form may be called without the runtime.
  if (flushDenormals || form != OutputForm::Artifact)
    setFloatModeOnEntry(module, lowered, flushDenormals);
  if (form == OutputForm::LLVM) {
    stream << module;
    return text;
  }
  return generator.emit(module, form == OutputForm::Assembly
                                    ? llvm::CodeGenFileType::AssemblyFile
                                    : llvm::CodeGenFileType::ObjectFile);
}

struct GeneratedCode {
  LoweredProgram lowered;
  std::string code;
  std::vector<DetachedGlobal> weights;
};

FailureOr<GeneratedCode> compile(PreparedProgram &program, const Target &target,
                                 CodeGenerators &generators, OutputForm form) {
  Location loc = program.getEntry().getLoc();
  std::unique_ptr<CodeGenerator> &generator = generators[target.name];
  if (!generator) {
    Result<std::unique_ptr<CodeGenerator>> created =
        CodeGenerator::create(target);
    if (!created)
      return emitError(loc) << created.error().message;
    generator = std::move(*created);
  }
  if (failed(runPipeline(program, target)))
    return failure();
  FailureOr<LoweredProgram> lowered = lowerToCalls(program, target);
  if (failed(lowered))
    return failure();

  program.settings.report("lowering");
  std::vector<DetachedGlobal> weights = detachWeights(*program.module);
  llvm::LLVMContext context;
  context.setDiscardValueNames(form != OutputForm::LLVM);
  std::unique_ptr<llvm::Module> module = lowerToLLVMIR(
      *program.module, generator->getMachine(), context, ignoreMemorySpaces);
  if (!module)
    return failure();
  wrapForRuntime(*module, *lowered, target);
  declareWeights(*module, weights);
  if (form != OutputForm::Artifact)
    embedWeights(*module, std::exchange(weights, {}));
  auto generate = [&](llvm::Module &part, CodeGenerator &with,
                      const LoweredProgram &functions) {
    return generateCode(part, with, functions, target, form,
                        program.flushDenormals);
  };
  // Every other form is one file.
  PartTasks parts = form == OutputForm::Artifact
                        ? chooseParts(*module, *lowered)
                        : PartTasks();
  program.settings.report("generating code", 0, parts.size());
  Result<std::string> code =
      parts.empty() ? generate(*module, *generator, *lowered)
                    : compileParts(*module, parts, *lowered, target,
                                   program.settings, generate);
  if (!code)
    return emitError(loc) << code.error().message;
  return GeneratedCode{std::move(*lowered), std::move(*code),
                       std::move(weights)};
}

FailureOr<std::string> emitHeader(PreparedProgram &program) {
  auto kernels = program.module->getOps<gpu::GPUModuleOp>();
  if (!kernels.empty())
    return (*kernels.begin()).emitError()
           << "hand-scheduled kernels need the runtime, so they have no C "
              "header; emit an artifact";
  return printHeader(program.entryName, program.signature);
}

} // namespace

FailureOr<Artifact> multiramp::compileForCPU(PreparedProgram &program,
                                             const Target &target,
                                             CodeGenerators &generators) {
  FailureOr<GeneratedCode> output =
      compile(program, target, generators, OutputForm::Artifact);
  if (failed(output))
    return failure();
  Artifact artifact;
  artifact.backend = target.getBackend();
  artifact.target = target.cpu;
  artifact.targetFeatures = getRequiredFeatures(target);
  artifact.kind = program.isKernel ? EntryKind::Grid : EntryKind::Function;
  artifact.signature = program.signature;
  artifact.code = std::move(output->code);
  if (output->lowered.entry)
    artifact.profiledNests = output->lowered.entry->profiledNests;
  for (DetachedGlobal &global : output->weights)
    artifact.globals.push_back(std::move(global.contents));
  for (const KernelFunction &kernel : output->lowered.kernels)
    artifact.kernels.push_back(kernel.description);
  artifact.entry = program.isKernel ? artifact.kernels.front().name
                                    : output->lowered.entry->symbol;
  return artifact;
}

FailureOr<std::string> multiramp::emitForCPU(PreparedProgram &program,
                                             const Target &target,
                                             CodeGenerators &generators,
                                             OutputForm form) {
  // Code that is called without the runtime has no timer to report to.
  program.profile = false;
  if (form == OutputForm::Header)
    return emitHeader(program);
  if (form == OutputForm::MLIR) {
    if (failed(runPipeline(program, target)))
      return failure();
    return printIR(*program.module);
  }
  FailureOr<GeneratedCode> output = compile(program, target, generators, form);
  if (failed(output))
    return failure();
  return std::move(output->code);
}
