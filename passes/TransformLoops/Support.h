// What the steps of transform-loops share.

#ifndef MULTIRAMP_PASSES_TRANSFORMLOOPS_SUPPORT_H
#define MULTIRAMP_PASSES_TRANSFORMLOOPS_SUPPORT_H

#include "lib/Analysis/IndexAnalysis.h"
#include "lib/IR/Remarks.h"
#include "lib/Transforms/ControlFlow.h"

namespace multiramp::transform {

/// Tells the user what was done to the nest at `op`.
void report(mlir::Operation *op, const llvm::Twine &done);

/// For a second version of a nest: the first reports the user's requests.
void silenceRequests(mlir::Operation *version);

/// Starts a loop over `trips` iterations, and leaves `b` inside it.
mlir::scf::ForOp enterLoop(mlir::ImplicitLocOpBuilder &b, const Index &trips);

/// Scratch memory for the rest of the current block, aligned for any vector.
mlir::Value allocateScratch(mlir::ImplicitLocOpBuilder &b,
                            llvm::ArrayRef<Index> sizes, mlir::Type element);

/// The product of `factors`, which counts negative ones as 0 and stops at 2^31.
/// It is for choices of size, on which no result depends.
Index estimateProduct(llvm::ArrayRef<Index> factors);

/// The trip count of `loop`, or 0 if that is negative.
Index tripsOf(mlir::ImplicitLocOpBuilder &b, mlir::scf::ForOp loop);

/// The size of a dimension of `buffer`, without a use of an allocation.
Index sizeOf(mlir::ImplicitLocOpBuilder &b, mlir::Value buffer, unsigned dim);

/// The bytes of `buffer` at one subscript along each of `fixed`.
Index estimateSliceBytes(mlir::ImplicitLocOpBuilder &b, mlir::Value buffer,
                         llvm::ArrayRef<unsigned> fixed);

/// Copies the arithmetic inside `scope` that `value` is computed from, as far
/// as `copies` lacks it.
mlir::Value copyArithmetic(mlir::OpBuilder &builder, mlir::Value value,
                           mlir::Operation *scope, mlir::IRMapping &copies);

/// Moves the deallocations between two ops of one block to just after `last`.
void delayDeallocations(mlir::Operation *first, mlir::Operation *last);

/// Erases `allocation` and what frees it. Nothing else uses it.
void eraseAllocation(mlir::Operation *allocation);

/// Makes the perfectly nested `loops` the dimensions of one proved parallel
/// loop.
void markIndependent(llvm::ArrayRef<mlir::scf::ForOp> loops);

} // namespace multiramp::transform

#endif // MULTIRAMP_PASSES_TRANSFORMLOOPS_SUPPORT_H
