// From LLVM IR to assembly or an object file.

#ifndef MULTIRAMP_CODEGEN_COMMON_MACHINECODE_H
#define MULTIRAMP_CODEGEN_COMMON_MACHINECODE_H

#include "lib/Machine/Target.h"

#include "llvm/Support/CodeGen.h"

#include <memory>

namespace llvm {
class Module;
class TargetMachine;
class raw_pwrite_stream;
namespace legacy {
class PassManager;
} // namespace legacy
} // namespace llvm

namespace multiramp {

/// One thread may use the result at a time.
Result<std::unique_ptr<llvm::TargetMachine>>
createTargetMachine(const Target &target);

/// Inlines what is marked for it and cleans up. Vectorizing and unrolling have
/// been done by then, so this is much shorter than LLVM's own pipelines.
/// `lastPasses` names function passes to run after those.
void optimizeLLVMIR(llvm::Module &module, llvm::TargetMachine &machine,
                    llvm::StringRef lastPasses = "");

Result<std::string> emitMachineCode(llvm::Module &module,
                                    llvm::TargetMachine &machine,
                                    llvm::CodeGenFileType type);

// The two steps of `emitMachineCode`, for a caller that keeps the passes.

Result<void> addCodeGenPasses(llvm::legacy::PassManager &passes,
                              llvm::TargetMachine &machine,
                              llvm::raw_pwrite_stream &stream,
                              llvm::CodeGenFileType type);
Result<void> runCodeGenPasses(llvm::legacy::PassManager &passes,
                              llvm::Module &module);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_COMMON_MACHINECODE_H
