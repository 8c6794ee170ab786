#include "codegen/CPU/CodeGenerator.h"

#include "codegen/CPU/SplitBlocks.h"
#include "codegen/Common/MachineCode.h"
#include "lib/Support/Errors.h"

#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Pass.h"
#include "llvm/PassInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace multiramp;
using namespace multiramp::cpu;

/// Passes that no correct code depends on, and that do not repay their time.
static bool isNeedless(llvm::StringRef pass,
                       const llvm::TargetMachine &machine) {
  static constexpr llvm::StringLiteral names[] = {
      // Kernels have no library calls to improve, and nothing to harden.
      "mergeicmps", "expand-memcmp", "replace-with-veclib",
      "partially-inline-libcalls", "objc-arc-contract", "safe-stack",
      "x86-cf-opt", "x86-lvi-load",
      // These tune what surrounds the loops.
      "shrink-wrap", "postra-machine-sink", "machine-latecleanup",
      "early-tailduplication", "tailduplication"};
  if (!machine.getTargetTriple().isX86())
    return llvm::is_contained(names, pass);
  // Its sequences for three channels are longer than permutations of bytes.
  if (pass == "interleaved-access")
    return machine.getMCSubtargetInfo()->checkFeatures("+avx512vbmi");
  // Every x86 processor that has wide vectors reorders instructions itself.
  return llvm::is_contained(names, pass) || pass == "post-RA-sched";
}

namespace {
/// A base of the pipeline, so that it outlives the pass that writes to it.
struct CodeBuffer {
  llvm::SmallString<0> code;
  llvm::raw_svector_ostream stream{code};
};
} // namespace

/// LLVM's own passes for the target, less the needless ones. Its options for
/// leaving passes out would reach every user of LLVM in the process.
class CodeGenerator::Pipeline : public CodeBuffer,
                                public llvm::legacy::PassManager {
public:
  explicit Pipeline(const llvm::TargetMachine &machine) : machine(machine) {}

  void add(llvm::Pass *pass) override {
    const llvm::PassInfo *info = llvm::Pass::lookupPassInfo(pass->getPassID());
    llvm::StringRef name = info ? info->getPassArgument() : "";
    if (isNeedless(name, machine)) {
      delete pass;
      return;
    }
    PassManager::add(pass);
    if (name == "codegenprepare")
      PassManager::add(createSplitBlocksPass());
  }

  const llvm::TargetMachine &machine;
};

CodeGenerator::CodeGenerator(std::unique_ptr<llvm::TargetMachine> machine)
    : machine(std::move(machine)) {}

CodeGenerator::~CodeGenerator() = default;

Result<std::unique_ptr<CodeGenerator>>
CodeGenerator::create(const Target &target) {
  MULTIRAMP_LET(machine, createTargetMachine(target));
  return std::unique_ptr<CodeGenerator>(new CodeGenerator(std::move(machine)));
}

Result<std::string> CodeGenerator::emit(llvm::Module &module,
                                        llvm::CodeGenFileType type) {
  bool isObject = type == llvm::CodeGenFileType::ObjectFile;
  std::unique_ptr<Pipeline> pipeline =
      isObject ? std::move(objectPipeline) : nullptr;
  if (!pipeline) {
    pipeline = std::make_unique<Pipeline>(*machine);
    MULTIRAMP_TRY(
        addCodeGenPasses(*pipeline, *machine, pipeline->stream, type));
  }
  MULTIRAMP_TRY(runCodeGenPasses(*pipeline, module));
  std::string code(pipeline->code);
  pipeline->code.clear();
  if (isObject)
    objectPipeline = std::move(pipeline);
  return code;
}
