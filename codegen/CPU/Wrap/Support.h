// The functions through which generated code reaches the runtime's context.

#ifndef MULTIRAMP_CODEGEN_CPU_WRAP_SUPPORT_H
#define MULTIRAMP_CODEGEN_CPU_WRAP_SUPPORT_H

#include "llvm/IR/IRBuilder.h"

namespace multiramp::cpu {

// Besides those that codegen/CPU/LoweredProgram.h names:

/// `(frame, context, status)` sets up the frame of the entry.
inline constexpr llvm::StringLiteral beginCallName = "mr.begin_call";
/// `(frame, parent)` sets up the frame of a task.
inline constexpr llvm::StringLiteral beginTaskName = "mr.begin_task";
/// `(frame) -> i1`
inline constexpr llvm::StringLiteral hasFailedName = "mr.has_failed";
/// `(frame, message, values, count)` fails the call, and says why.
inline constexpr llvm::StringLiteral refuseName = "mr.refuse";
/// `(items, message, values, count)` does the same in a hand-scheduled kernel.
inline constexpr llvm::StringLiteral refuseItemsName = "mr.refuse_items";
/// `(frame, tiles, task, closure)` runs a `TaskBody` on the context's threads.
inline constexpr llvm::StringLiteral spreadName = "mr.spread";
/// `(frame, kernel, counts, sizes, arguments)` runs a hand-scheduled kernel.
inline constexpr llvm::StringLiteral launchName = "mr.launch";

/// As the address for `releaseName`, it stands for every block of the frame.
inline constexpr int64_t kAllBlocks = -1;

/// Calls the function `name`, which returns `result`, or nothing if it is null.
llvm::Value *callSupport(llvm::IRBuilder<> &builder, llvm::StringRef name,
                         llvm::ArrayRef<llvm::Value *> arguments,
                         llvm::Type *result = nullptr);

/// Room for a frame; see codegen/CPU/LoweredProgram.h.
llvm::Value *allocateFrame(llvm::IRBuilder<> &builder);

/// Defines the support functions that `module` declares.
void defineSupport(llvm::Module &module);

} // namespace multiramp::cpu

#endif // MULTIRAMP_CODEGEN_CPU_WRAP_SUPPORT_H
