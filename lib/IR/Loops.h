// Loops in normal form: an `scf.for` that counts an `index` from 0 in steps of
// 1, so that its upper bound is its trip count (or is negative).
//
// A parallel loop becomes one such loop for each induction variable. Each is
// marked `mr.parallel = k`, where k is the position of that variable.

#ifndef MULTIRAMP_LIB_IR_LOOPS_H
#define MULTIRAMP_LIB_IR_LOOPS_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace multiramp {

inline constexpr llvm::StringLiteral parallelAttrName = "mr.parallel";

/// Whether the iterations of `loop` are asserted or proved to be independent.
inline bool isParallel(mlir::Operation *loop) {
  return loop->hasAttr(parallelAttrName);
}

/// 0 for a serial loop.
int64_t getParallelDimension(mlir::Operation *loop);
void setParallelDimension(mlir::Operation *loop, int64_t dimension);
mlir::LogicalResult verifyParallelDimension(mlir::Operation *op);

/// Whether `loop` and its parent are dimensions of one parallel loop.
bool continuesParent(mlir::Operation *loop);
/// `first`, and the loops inside it that continue it, outermost first.
llvm::SmallVector<mlir::scf::ForOp> dimensionsOf(mlir::scf::ForOp first);

bool isInNormalForm(mlir::scf::ForOp loop);

/// The loop whose induction variable `value` is, or null. Upstream's
/// `getForInductionVarOwner` also gives the loop of a carried value.
inline mlir::scf::ForOp findLoopCountedBy(mlir::Value value) {
  mlir::scf::ForOp loop = mlir::scf::getForInductionVarOwner(value);
  return loop && loop.getInductionVar() == value ? loop : nullptr;
}

} // namespace multiramp

#endif // MULTIRAMP_LIB_IR_LOOPS_H
