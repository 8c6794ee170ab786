// The state of one kernel's lowering, which the files of this folder share.
//
// Every value becomes a list of SPIR-V scalars: one for a scalar, one for each
// lane of a vector, and the fields of a `MemRefFields` for a memref. A GPU's
// lanes are its work-items, so vectors matter only for the width of a memory
// access.

#ifndef MULTIRAMP_CODEGEN_SPIRV_KERNELLOWERING_H
#define MULTIRAMP_CODEGEN_SPIRV_KERNELLOWERING_H

#include "codegen/SPIRV/Elements.h"
#include "codegen/SPIRV/ModuleBuilder.h"

namespace multiramp::tospirv {

/// What is known at compile time of the memory behind a memref.
struct Backing {
  /// The array that holds local memory; null for a buffer.
  mlir::Value variable;
  /// Every offset into it, in bytes, fits a signed 32-bit integer.
  bool isSmall = false;
  /// Nothing writes it while the kernel runs.
  bool isInvariant = false;
};

/// A memref. Its numbers have 64 bits, and all but `base` count elements.
struct MemRefFields {
  mlir::Type element;
  Backing storage;
  /// The address of a buffer, or the first index in `storage.variable`.
  mlir::Value base;
  mlir::Value offset;
  ScalarList sizes;
  ScalarList strides;
};

/// What several values have become, as control flow passes them.
struct FlatValues {
  ScalarList scalars;
  /// One for each value.
  llvm::SmallVector<Backing> storage;
};

class KernelLowering {
public:
  KernelLowering(ModuleBuilder &module, mlir::gpu::GPUFuncOp source);

  /// Fills the module's function for this kernel, or reports an error.
  mlir::LogicalResult lower();
  /// Lowers all of `block` but its terminator.
  void lowerBlock(mlir::Block &block);
  /// Reports that `op` cannot be lowered. Its results become undefined values,
  /// so that the lowering can run to its end.
  void reject(mlir::Operation *op, const llvm::Twine &reason);

  ScalarList lanes(mlir::Value value) const {
    return lowered.at(value).scalars;
  }
  mlir::Value scalar(mlir::Value value) const { return lanes(value).front(); }
  /// An index that may be a constant.
  mlir::Value index(mlir::OpFoldResult value);
  ScalarList indices(llvm::ArrayRef<mlir::OpFoldResult> values);
  /// What the type of `memref` fixes is constant in the view.
  MemRefFields view(mlir::Value memref);
  void define(mlir::Value value, ScalarList scalars);
  void define(mlir::Value memref, const MemRefFields &view);

  FlatValues bundle(mlir::ValueRange values) const;
  void define(mlir::ValueRange values, const FlatValues &bundle);

  /// Lowers the one `arith` op that `build` makes, on two scalars of `element`.
  mlir::Value combine(mlir::Value x, mlir::Value y, mlir::Type element,
                      llvm::function_ref<mlir::Value(mlir::OpBuilder &,
                                                     mlir::Value, mlir::Value)>
                          build);

  /// Reads a built-in variable, which has a 32-bit integer or one for each
  /// axis.
  mlir::Value builtIn(mlir::spirv::BuiltIn which,
                      std::optional<unsigned> axis = std::nullopt);

  ModuleBuilder &module;
  mlir::gpu::GPUFuncOp source;
  mlir::spirv::FuncOp function;
  SpirvBuilder b;
  /// Work-items may read what others have written to a buffer.
  const bool hasBarriers;

private:
  struct Lowered {
    ScalarList scalars;
    Backing storage;
  };

  void lowerOp(mlir::Operation *op);
  bool lowerElementwise(mlir::Operation *op);

  llvm::DenseMap<mlir::Value, Lowered> lowered;
  bool hasFailed = false;
};

ScalarList undefinedValue(SpirvBuilder &b, mlir::Type type);

/// Each of these returns false if `op` is not among those that it knows.
bool lowerControlFlow(KernelLowering &kernel, mlir::Operation *op);
bool lowerVectorOp(KernelLowering &kernel, mlir::Operation *op);
bool lowerViewOp(KernelLowering &kernel, mlir::Operation *op);
bool lowerAccess(KernelLowering &kernel, mlir::Operation *op);
bool lowerAtomic(KernelLowering &kernel, mlir::Operation *op);
bool lowerGroupOp(KernelLowering &kernel, mlir::Operation *op);

/// Defines the kernel's parameters, and returns the address of its fault word.
mlir::Value readArguments(KernelLowering &kernel);
/// Sets the fault word if the device has ended a loop early.
void checkLoopBudget(KernelLowering &kernel, mlir::Value faultAddress);
/// Defines the kernel's attributions and the results of its allocas.
void allocateLocals(KernelLowering &kernel);

/// The strides of a dense row-major array.
ScalarList denseStrides(SpirvBuilder &b, const ScalarList &sizes);
/// The place of an element: its address in a buffer, or its 32-bit index in the
/// variable.
mlir::Value locate(SpirvBuilder &b, const MemRefFields &view,
                   const ScalarList &indices);
/// A pointer to a `pointee` in a buffer.
mlir::Value bufferPointer(SpirvBuilder &b, mlir::Value address,
                          mlir::Type pointee);
mlir::Value loadAligned(SpirvBuilder &b, mlir::Value pointer,
                        unsigned alignment);
void storeAligned(SpirvBuilder &b, mlir::Value pointer, mlir::Value value,
                  unsigned alignment);

inline mlir::spirv::PointerType pointerTypeOf(mlir::Value pointer) {
  return mlir::cast<mlir::spirv::PointerType>(pointer.getType());
}

} // namespace multiramp::tospirv

#endif // MULTIRAMP_CODEGEN_SPIRV_KERNELLOWERING_H
