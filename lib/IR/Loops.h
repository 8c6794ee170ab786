#ifndef MULTIRAMP_LIB_IR_LOOPS_H
#define MULTIRAMP_LIB_IR_LOOPS_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace multiramp {

/// The loop whose induction variable `value` is, or null. Upstream's
/// `getForInductionVarOwner` also gives the loop of a carried value.
inline mlir::scf::ForOp findLoopCountedBy(mlir::Value value) {
  mlir::scf::ForOp loop = mlir::scf::getForInductionVarOwner(value);
  return loop && loop.getInductionVar() == value ? loop : nullptr;
}

} // namespace multiramp

#endif // MULTIRAMP_LIB_IR_LOOPS_H
