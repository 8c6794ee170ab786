// Loops in normal form: an `scf.for` that counts an `index` from 0 in steps of
// 1, so that its upper bound is its trip count (or is negative).
//
// A parallel loop becomes one such loop for each induction variable. Each is
// marked `mr.parallel = k`, where k is the position of that variable. One that
// is also marked `mr.unproved` needs the same proofs as a serial loop.

#ifndef MULTIRAMP_LIB_IR_LOOPS_H
#define MULTIRAMP_LIB_IR_LOOPS_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace multiramp {

inline constexpr llvm::StringLiteral parallelAttrName = "mr.parallel";

inline constexpr llvm::StringLiteral unprovedAttrName = "mr.unproved";

/// Whether `loop` is a dimension of a parallel loop. Its combiners may then be
/// reordered, and it is trusted where loaded subscripts decide a dependence.
inline bool isParallel(mlir::Operation *loop) {
  return loop->hasAttr(parallelAttrName);
}

/// Whether a pass may reorder the iterations of `loop` with no proof of its
/// own.
inline bool isIndependent(mlir::Operation *loop) {
  return isParallel(loop) && !loop->hasAttr(unprovedAttrName);
}
inline void setUnproved(mlir::Operation *loop) {
  loop->setAttr(unprovedAttrName, mlir::UnitAttr::get(loop->getContext()));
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
