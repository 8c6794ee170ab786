// LLVM's code generator: from LLVM IR to assembly or an object file.

#ifndef MULTIRAMP_CODEGEN_COMMON_CODEGENPIPELINE_H
#define MULTIRAMP_CODEGEN_COMMON_CODEGENPIPELINE_H

#include "multiramp/Result.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/CodeGen.h"
#include "llvm/Support/raw_ostream.h"

#include <memory>

namespace llvm {
class Module;
class Pass;
class TargetMachine;
} // namespace llvm

namespace multiramp {

/// Changes to the passes that LLVM runs for a target. LLVM's own options for
/// this would reach every user of LLVM in the process.
struct PipelineEdits {
  /// The names, as for `llc -run-pass`, of passes that are left out.
  llvm::SmallVector<llvm::StringRef> removed;
  /// Makes a pass to run after CodeGenPrepare, the last that optimizes the IR.
  llvm::Pass *(*createLatePass)() = nullptr;
};

/// Serves one module after another, on one thread at a time.
class CodeGenPipeline {
public:
  static Result<std::unique_ptr<CodeGenPipeline>>
  create(llvm::TargetMachine &machine, llvm::CodeGenFileType type,
         const PipelineEdits &edits);
  ~CodeGenPipeline();

  Result<std::string> run(llvm::Module &module);

  /// The names in `PipelineEdits::removed` that no pass of the target has.
  llvm::ArrayRef<llvm::StringRef> getUnmatchedNames() const;

private:
  class EditedPasses;
  explicit CodeGenPipeline(const PipelineEdits &edits);

  llvm::SmallString<0> code;
  llvm::raw_svector_ostream stream{code};
  /// Last, because a pass writes to `stream` until it is destroyed.
  std::unique_ptr<EditedPasses> passes;
};

/// Runs a pipeline once.
Result<std::string> emitMachineCode(llvm::Module &module,
                                    llvm::TargetMachine &machine,
                                    llvm::CodeGenFileType type,
                                    const PipelineEdits &edits = {});

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_COMMON_CODEGENPIPELINE_H
