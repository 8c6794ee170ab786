// From `linalg` and `tensor` to loops over buffers.

#ifndef MULTIRAMP_PASSES_IMPORT_TENSORS_TENSORS_H
#define MULTIRAMP_PASSES_IMPORT_TENSORS_TENSORS_H

#include "multiramp/Passes/Import.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace multiramp::importing {

/// With the interfaces that bufferization needs.
void addTensorDialects(mlir::DialectRegistry &registry);

/// Calls must have been inlined.
mlir::LogicalResult convertTensors(mlir::ModuleOp module,
                                   const ImportPassOptions &options);

// The steps of `convertTensors`, in order.

/// Leaves `linalg.generic` and `linalg.fill` as the only `linalg` ops, and
/// asserts that the dynamic sizes of their operands agree.
mlir::LogicalResult generalize(mlir::func::FuncOp function);

/// Removes dimensions of size 1, and results that nothing uses.
void simplifyTensorOps(mlir::func::FuncOp function);

/// Computes what depends only on constants. Ops that only move elements are
/// left for fusion to absorb, unless `movesToo`.
void foldWeights(mlir::func::FuncOp function, bool movesToo);

/// Gives the results of convolutions, and what is computed from them, a layout
/// in which the channels are the last dimension.
void moveChannelsLast(mlir::func::FuncOp function);

/// Fuses element-wise ops into their users, where that repeats no arithmetic.
void fuseTensorOps(mlir::func::FuncOp function);

/// A tensor parameter becomes a row-major buffer that is only read, and a
/// tensor result a row-major buffer too.
mlir::LogicalResult bufferize(mlir::ModuleOp module, bool asWritten);

/// Each `linalg` op becomes a parallel loop around the loops of its reductions.
/// With `reordersSums`, the innermost of those is the densest.
mlir::LogicalResult convertToLoops(mlir::ModuleOp module, bool reordersSums);

/// Applies `patterns` with those that tidy `linalg` and `tensor` ops.
void applyTensorPatterns(mlir::func::FuncOp function,
                         mlir::RewritePatternSet patterns);

} // namespace multiramp::importing

#endif // MULTIRAMP_PASSES_IMPORT_TENSORS_TENSORS_H
