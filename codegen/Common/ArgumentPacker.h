// Between a block of arguments (see codegen/Common/ArgumentLayout.h) and the
// parameters of a lowered function, in which each memref is several values.

#ifndef MULTIRAMP_CODEGEN_COMMON_ARGUMENTPACKER_H
#define MULTIRAMP_CODEGEN_COMMON_ARGUMENTPACKER_H

#include "codegen/Common/ArgumentLayout.h"

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/IR/IRBuilder.h"

namespace multiramp::llvmir {

using LLVMValues = llvm::SmallVector<llvm::Value *>;

class ArgumentPacker {
public:
  ArgumentPacker(llvm::IRBuilder<> &builder, mlir::TypeRange parameters)
      : b(builder), parameters(parameters),
        layout(layOutArguments(parameters)) {}

  /// The first values that `callee` takes, read from `block`.
  LLVMValues load(llvm::Value *block, llvm::Function &callee);

  /// The same, from wherever `read` finds the field with a given index. It is
  /// told the type of the field, in which an i1 is a byte.
  LLVMValues
  unpack(llvm::function_ref<llvm::Value *(unsigned, llvm::Type *)> read,
         llvm::Function &callee);

  /// A block on the stack that holds the first values that `caller` takes, with
  /// room for `extraPointers` after them.
  llvm::Value *store(llvm::Function &caller, unsigned extraPointers);

  /// The place of a pointer that follows the arguments.
  llvm::Value *getExtraPointer(llvm::Value *block, unsigned index);

private:
  llvm::Value *getAddress(llvm::Value *block, uint64_t offset);

  llvm::IRBuilder<> &b;
  mlir::TypeRange parameters;
  ArgumentLayout layout;
};

/// The values that stand for a memref whose first element is at `address`.
/// `dynamic` has its dynamic sizes, and then the dynamic strides of its layout.
LLVMValues describeMemRef(llvm::IRBuilder<> &builder, mlir::MemRefType type,
                          llvm::Value *address,
                          llvm::ArrayRef<llvm::Value *> dynamic);

/// An i1 fills its byte.
void storeScalar(llvm::IRBuilder<> &builder, llvm::Value *value,
                 llvm::Value *address);

} // namespace multiramp::llvmir

#endif // MULTIRAMP_CODEGEN_COMMON_ARGUMENTPACKER_H
