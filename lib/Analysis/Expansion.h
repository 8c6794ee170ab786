#ifndef MULTIRAMP_LIB_ANALYSIS_EXPANSION_H
#define MULTIRAMP_LIB_ANALYSIS_EXPANSION_H

#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace multiramp {

/// About how many ops one register's worth of `op` may become: a math function
/// is a polynomial, and an access may go lane by lane. It serves to bound the
/// growth of code, and is no measure of speed.
inline int64_t estimateExpansion(mlir::Operation *op) {
  if (op->getName().getDialectNamespace() == "math")
    return 32;
  return op->getNumRegions() != 0 || mlir::isMemoryEffectFree(op) ? 1 : 16;
}

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_EXPANSION_H
