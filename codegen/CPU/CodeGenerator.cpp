#include "codegen/CPU/CodeGenerator.h"

#include "codegen/CPU/SplitBlocks.h"
#include "codegen/Common/CodeGenPipeline.h"
#include "codegen/Common/MachineCode.h"
#include "lib/Support/Errors.h"

#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace multiramp;
using namespace multiramp::cpu;

/// Passes that no correct code depends on, and that do not repay their time.
/// A test fails if LLVM's pipeline no longer has one of these names.
static llvm::SmallVector<llvm::StringRef>
getNeedlessPasses(const llvm::TargetMachine &machine) {
  llvm::SmallVector<llvm::StringRef> names = {
      // Kernels have no library calls to improve, and nothing to harden.
      "mergeicmps", "expand-memcmp", "replace-with-veclib",
      "partially-inline-libcalls", "objc-arc-contract", "safe-stack",
      // These tune the code around the loops.
      "shrink-wrap", "postra-machine-sink", "machine-latecleanup",
      "early-tailduplication", "tailduplication"};
  if (!machine.getTargetTriple().isX86())
    return names;
  names.append({"x86-cf-opt", "x86-lvi-load"});
  // Every x86 processor that has wide vectors reorders instructions itself.
  names.push_back("post-RA-sched");
  // Its sequences for three channels are longer than permutations of bytes.
  if (machine.getMCSubtargetInfo()->checkFeatures("+avx512vbmi"))
    names.push_back("interleaved-access");
  return names;
}

CodeGenerator::CodeGenerator(std::unique_ptr<llvm::TargetMachine> machine)
    : machine(std::move(machine)) {}

CodeGenerator::~CodeGenerator() = default;

Result<std::unique_ptr<CodeGenerator>>
CodeGenerator::create(const Target &target) {
  MULTIRAMP_LET(machine, createTargetMachine(target));
  return std::unique_ptr<CodeGenerator>(new CodeGenerator(std::move(machine)));
}

Result<std::unique_ptr<CodeGenPipeline>>
CodeGenerator::createPipeline(llvm::CodeGenFileType type) const {
  return CodeGenPipeline::create(*machine, type,
                                 {.removed = getNeedlessPasses(*machine),
                                  .createLatePass = createSplitBlocksPass});
}

Result<std::string> CodeGenerator::emit(llvm::Module &module,
                                        llvm::CodeGenFileType type) {
  bool isObject = type == llvm::CodeGenFileType::ObjectFile;
  std::unique_ptr<CodeGenPipeline> pipeline =
      isObject ? std::move(objectPipeline) : nullptr;
  if (!pipeline) {
    MULTIRAMP_LET(created, createPipeline(type));
    pipeline = std::move(created);
  }
  MULTIRAMP_LET(code, pipeline->run(module));
  // A pipeline that has failed is not used again.
  if (isObject)
    objectPipeline = std::move(pipeline);
  return std::move(code);
}
