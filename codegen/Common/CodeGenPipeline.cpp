#include "codegen/Common/CodeGenPipeline.h"

#include "lib/Support/Errors.h"

#include "llvm/CodeGen/Passes.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Pass.h"
#include "llvm/PassInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using multiramp::CodeGenPipeline;

namespace {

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

bool isCodeGenPrepare(const Pass &pass) {
  static const AnalysisID id =
      std::unique_ptr<Pass>(createCodeGenPrepareLegacyPass())->getPassID();
  return pass.getPassID() == id;
}

} // namespace

/// Applies the edits as the target adds its passes.
class CodeGenPipeline::EditedPasses : public legacy::PassManager {
public:
  explicit EditedPasses(const PipelineEdits &edits)
      : pending(edits), removed(edits.removed) {}

  void add(Pass *pass) override {
    const PassInfo *info = Pass::lookupPassInfo(pass->getPassID());
    if (info && is_contained(removed, info->getPassArgument())) {
      erase(pending.removed, info->getPassArgument());
      delete pass;
      return;
    }
    bool addsLatePass = pending.createLatePass && isCodeGenPrepare(*pass);
    PassManager::add(pass);
    if (addsLatePass)
      PassManager::add(std::exchange(pending.createLatePass, nullptr)());
  }

  /// The edits that have not applied yet.
  PipelineEdits pending;

private:
  SmallVector<StringRef> removed;
};

CodeGenPipeline::CodeGenPipeline(const PipelineEdits &edits)
    : passes(std::make_unique<EditedPasses>(edits)) {}

CodeGenPipeline::~CodeGenPipeline() = default;

multiramp::Result<std::unique_ptr<CodeGenPipeline>>
CodeGenPipeline::create(TargetMachine &machine, CodeGenFileType type,
                        const PipelineEdits &edits) {
  std::unique_ptr<CodeGenPipeline> pipeline(new CodeGenPipeline(edits));
  if (machine.addPassesToEmitFile(*pipeline->passes, pipeline->stream, nullptr,
                                  type))
    return Error{"LLVM cannot write this kind of file for the target"};
  if (pipeline->passes->pending.createLatePass)
    return Error{"LLVM's CodeGenPrepare pass is disabled in this process"};
  return pipeline;
}

multiramp::Result<std::string> CodeGenPipeline::run(Module &module) {
  LLVMContext &context = module.getContext();
  std::string firstError;
  context.setDiagnosticHandler(std::make_unique<ErrorRecorder>(firstError));
  code.clear();
  passes->run(module);
  context.setDiagnosticHandler(std::make_unique<DiagnosticHandler>());
  if (!firstError.empty())
    return Error{"LLVM cannot generate code: " + firstError};
  return std::string(code);
}

ArrayRef<StringRef> CodeGenPipeline::getUnmatchedNames() const {
  return passes->pending.removed;
}

multiramp::Result<std::string>
multiramp::emitMachineCode(Module &module, TargetMachine &machine,
                           CodeGenFileType type, const PipelineEdits &edits) {
  MULTIRAMP_LET(pipeline, CodeGenPipeline::create(machine, type, edits));
  return pipeline->run(module);
}
