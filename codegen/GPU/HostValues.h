// The registers that hold each value of a host function, and the ops that make
// buffers and views.

#ifndef MULTIRAMP_CODEGEN_GPU_HOSTVALUES_H
#define MULTIRAMP_CODEGEN_GPU_HOSTVALUES_H

#include "lib/Runtime/HostProgram/Builder.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace multiramp {

using Scalars = llvm::SmallVector<host::ScalarRegister, 4>;

/// A memref. The offset and the strides count elements.
struct HostBuffer {
  host::PointerRegister base;
  host::ScalarRegister offset;
  Scalars sizes, strides;
};

class HostValues {
public:
  explicit HostValues(host::BytecodeWriter &builder) : builder(builder) {}

  /// For `Artifact::globals`.
  std::vector<SharedBytes> globalContents;

  host::ScalarRegister scalar(mlir::OpFoldResult value);
  Scalars scalars(llvm::ArrayRef<mlir::OpFoldResult> values);
  HostBuffer buffer(mlir::Value value) const { return buffers.at(value); }

  void bind(mlir::Value value, host::ScalarRegister scalar) {
    numbers[value] = scalar;
  }
  /// `value` is a dense memref whose dynamic sizes are `sizes`.
  void bindDense(mlir::Value value, host::PointerRegister base,
                 mlir::ValueRange sizes);
  void bindParameter(mlir::BlockArgument argument);

  /// Gives each of `values` new registers, for `assign` to fill.
  void declare(mlir::ValueRange values);
  /// Assigns all at once, so a source may be another target.
  void assign(mlir::ValueRange targets, mlir::ValueRange sources);
  /// Makes `names` stand for the very registers of `values`.
  void alias(mlir::ValueRange names, mlir::ValueRange values);

  /// Emits an op that allocates, views or measures a buffer. False for others,
  /// and for the views that `expandViews` removes.
  bool emitBufferOp(mlir::Operation *op);

  /// A new register that points at `buffer[indices]`, or without indices at the
  /// first element. It keeps the memory alive until it is freed.
  host::PointerRegister pointTo(mlir::Value buffer,
                                mlir::ValueRange indices = {});

  host::ScalarRegister add(host::ScalarRegister a, host::ScalarRegister b);
  host::ScalarRegister multiply(host::ScalarRegister a, host::ScalarRegister b);
  host::ScalarRegister equals(host::ScalarRegister a, int64_t b);

private:
  HostBuffer declareBuffer(int64_t rank);
  void assign(const HostBuffer &target, const HostBuffer &source);
  HostBuffer makeDense(host::PointerRegister base, const Scalars &sizes);
  Scalars sizesOf(mlir::MemRefType type, mlir::ValueRange dynamicSizes);

  std::optional<HostBuffer> makeBuffer(mlir::Operation *op);
  std::optional<HostBuffer> allocate(mlir::Operation *op);
  HostBuffer makeGlobal(mlir::memref::GetGlobalOp op);
  HostBuffer makeSelected(mlir::arith::SelectOp op);
  void bindMetadata(mlir::memref::ExtractStridedMetadataOp op);
  host::ScalarRegister sizeOf(mlir::memref::DimOp op);

  host::BytecodeWriter &builder;
  llvm::DenseMap<mlir::Value, host::ScalarRegister> numbers;
  llvm::DenseMap<mlir::Value, HostBuffer> buffers;
  llvm::DenseMap<mlir::Operation *, HostBuffer> globals;
};

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_GPU_HOSTVALUES_H
