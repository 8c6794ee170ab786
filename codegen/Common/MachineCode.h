// What comes before LLVM's code generator: its description of a target, and
// the optimization of the IR.

#ifndef MULTIRAMP_CODEGEN_COMMON_MACHINECODE_H
#define MULTIRAMP_CODEGEN_COMMON_MACHINECODE_H

#include "lib/Machine/Target.h"

#include <memory>

namespace llvm {
class Module;
class TargetMachine;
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

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_COMMON_MACHINECODE_H
