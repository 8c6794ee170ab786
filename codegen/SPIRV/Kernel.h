// The state of one kernel's lowering, which the files of this folder share.
//
// Every value becomes a list of SPIR-V scalars: one for a scalar, one for each
// lane of a vector, and the fields of a `View` for a memref. A GPU's lanes are
// its work-items, so vectors matter only for the width of a memory access.

#ifndef MULTIRAMP_CODEGEN_SPIRV_KERNEL_H
#define MULTIRAMP_CODEGEN_SPIRV_KERNEL_H

#include "codegen/SPIRV/Elements.h"
#include "codegen/SPIRV/Module.h"

namespace multiramp::tospirv {

/// What is known at compile time of the memory behind a memref.
struct Storage {
  /// The array that holds local memory; null for a buffer.
  mlir::Value variable;
  /// Every offset into it, in bytes, fits a signed 32-bit integer.
  bool isSmall = false;
};

/// A memref. Its numbers have 64 bits, and all but `base` count elements.
struct View {
  mlir::Type element;
  Storage storage;
  /// The address of a buffer, or the first index in `storage.variable`.
  mlir::Value base;
  mlir::Value offset;
  Values sizes;
  Values strides;
};

/// What several values have become, as control flow passes them.
struct Bundle {
  Values scalars;
  /// One for each value.
  llvm::SmallVector<Storage> storage;
};

class Kernel {
public:
  Kernel(Module &module, mlir::gpu::GPUFuncOp source);

  /// Fills the module's function for this kernel, or reports an error.
  mlir::LogicalResult lower();
  /// Lowers all of `block` but its terminator.
  void lowerBlock(mlir::Block &block);
  /// Reports that `op` cannot be lowered. Its results become undefined values,
  /// so that the lowering can run to its end.
  void reject(mlir::Operation *op, const llvm::Twine &reason);

  Values lanes(mlir::Value value) const { return lowered.at(value).scalars; }
  mlir::Value scalar(mlir::Value value) const { return lanes(value).front(); }
  /// An index that may be a constant.
  mlir::Value index(mlir::OpFoldResult value);
  Values indices(llvm::ArrayRef<mlir::OpFoldResult> values);
  /// What the type of `memref` fixes is constant in the view.
  View view(mlir::Value memref);
  void define(mlir::Value value, Values scalars);
  void define(mlir::Value memref, const View &view);

  Bundle bundle(mlir::ValueRange values) const;
  void define(mlir::ValueRange values, const Bundle &bundle);

  /// Lowers the one `arith` op that `build` makes, on two scalars of `element`.
  mlir::Value combine(mlir::Value x, mlir::Value y, mlir::Type element,
                      llvm::function_ref<mlir::Value(mlir::OpBuilder &,
                                                     mlir::Value, mlir::Value)>
                          build);

  /// Reads a built-in variable, which has a 32-bit integer or one for each
  /// axis.
  mlir::Value builtIn(mlir::spirv::BuiltIn which,
                      std::optional<unsigned> axis = std::nullopt);

  Module &module;
  mlir::gpu::GPUFuncOp source;
  mlir::spirv::FuncOp function;
  Emitter b;
  /// Work-items may read what others have written to a buffer.
  const bool hasBarriers;

private:
  struct Lowered {
    Values scalars;
    Storage storage;
  };

  void lowerOp(mlir::Operation *op);
  bool lowerElementwise(mlir::Operation *op);

  llvm::DenseMap<mlir::Value, Lowered> lowered;
  bool hasFailed = false;
};

Values undefinedValue(Emitter &b, mlir::Type type);

/// Each of these returns false if `op` is not among those that it knows.
bool lowerControlFlow(Kernel &kernel, mlir::Operation *op);
bool lowerVectorOp(Kernel &kernel, mlir::Operation *op);
bool lowerViewOp(Kernel &kernel, mlir::Operation *op);
bool lowerAccess(Kernel &kernel, mlir::Operation *op);
bool lowerAtomic(Kernel &kernel, mlir::Operation *op);
bool lowerGroupOp(Kernel &kernel, mlir::Operation *op);

/// Defines the kernel's parameters, and returns the address of its fault word.
mlir::Value readArguments(Kernel &kernel);
/// Sets the fault word if the device has ended a loop early.
void checkLoopBudget(Kernel &kernel, mlir::Value faultAddress);
/// Defines the kernel's attributions and the results of its allocas.
void allocateLocals(Kernel &kernel);

/// The strides of a dense row-major array.
Values denseStrides(Emitter &b, const Values &sizes);
/// The place of an element: its address in a buffer, or its 32-bit index in the
/// variable.
mlir::Value locate(Emitter &b, const View &view, const Values &indices);
/// A pointer to a `pointee` in a buffer.
mlir::Value bufferPointer(Emitter &b, mlir::Value address, mlir::Type pointee);
mlir::Value loadAligned(Emitter &b, mlir::Value pointer, unsigned alignment);
void storeAligned(Emitter &b, mlir::Value pointer, mlir::Value value,
                  unsigned alignment);

inline mlir::spirv::PointerType pointerTypeOf(mlir::Value pointer) {
  return mlir::cast<mlir::spirv::PointerType>(pointer.getType());
}

} // namespace multiramp::tospirv

#endif // MULTIRAMP_CODEGEN_SPIRV_KERNEL_H
