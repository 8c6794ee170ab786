// From upstream ops on scalars and 1-D vectors to LLVM IR, for every target
// that LLVM generates code for.

#ifndef MULTIRAMP_CODEGEN_COMMON_LOWERTOLLVM_H
#define MULTIRAMP_CODEGEN_COMMON_LOWERTOLLVM_H

#include "mlir/IR/BuiltinOps.h"

#include <memory>

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace mlir {
class LLVMTypeConverter;
class RewritePatternSet;
} // namespace mlir

namespace multiramp {

/// Adds a target's own patterns and memory spaces. A pattern replaces the
/// shared one for its op if its benefit is above 1.
using AddTargetPatterns = llvm::function_ref<void(mlir::LLVMTypeConverter &,
                                                  mlir::RewritePatternSet &)>;

/// The `AddTargetPatterns` that makes every pointer a generic one.
void ignoreMemorySpaces(mlir::LLVMTypeConverter &converter,
                        mlir::RewritePatternSet &);

/// Converts `module` in place and translates it. Gives null after an error
/// diagnostic.
///
/// A memref parameter becomes the fields of MLIR's descriptor: two pointers,
/// the offset, the sizes and the strides. Its `llvm.noalias` goes on the second
/// pointer. Every `alloca` of constant size ends in its function's first block.
std::unique_ptr<llvm::Module> lowerToLLVMIR(mlir::ModuleOp module,
                                            const llvm::TargetMachine &machine,
                                            llvm::LLVMContext &context,
                                            AddTargetPatterns addPatterns);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_COMMON_LOWERTOLLVM_H
