// What one op costs, on one scalar or one register of lanes.

#ifndef MULTIRAMP_LIB_ANALYSIS_COST_H
#define MULTIRAMP_LIB_ANALYSIS_COST_H

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace multiramp {

/// About how many instructions run for `op`. Most math functions are
/// polynomials.
inline int64_t estimateInstructions(mlir::Operation *op) {
  using namespace mlir::math;
  return mlir::isa_and_present<MathDialect>(op->getDialect()) &&
                 !mlir::isa<AbsFOp, AbsIOp, CopySignOp, FmaOp>(op)
             ? 12
             : 1;
}

/// How many ops `op` may expand into at worst, since an access may go lane by
/// lane. It bounds the growth of code, and does not predict speed.
inline int64_t estimateExpansion(mlir::Operation *op) {
  if (mlir::isa_and_present<mlir::math::MathDialect>(op->getDialect()))
    return 32;
  return op->getNumRegions() != 0 || mlir::isMemoryEffectFree(op) ? 1 : 16;
}

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_COST_H
