// The functions through which generated code reaches the runtime's context.
// Support.cpp has their text, and says what each one does.

#ifndef MULTIRAMP_CODEGEN_CPU_WRAP_SUPPORT_H
#define MULTIRAMP_CODEGEN_CPU_WRAP_SUPPORT_H

#include "llvm/IR/IRBuilder.h"

namespace multiramp::cpu {

/// Calls the function `name`, which returns `result`, or nothing if it is null.
llvm::Value *callSupport(llvm::IRBuilder<> &builder, llvm::StringRef name,
                         llvm::ArrayRef<llvm::Value *> arguments,
                         llvm::Type *result = nullptr);

/// Room for a frame; see codegen/CPU/LoweredProgram.h.
llvm::Value *allocateFrame(llvm::IRBuilder<> &builder);

/// Defines the support functions that `module` declares.
void linkSupport(llvm::Module &module);

} // namespace multiramp::cpu

#endif // MULTIRAMP_CODEGEN_CPU_WRAP_SUPPORT_H
