// Which ops may run where the program would not have reached them.

#ifndef MULTIRAMP_LIB_ANALYSIS_SPECULATION_H
#define MULTIRAMP_LIB_ANALYSIS_SPECULATION_H

#include "mlir/IR/Operation.h"

namespace multiramp {

/// Whether `op` is a division that is undefined for some operands. Upstream
/// calls several of those pure.
bool mayTrap(mlir::Operation *op);

bool isSafeToSpeculate(mlir::Operation *op);

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_SPECULATION_H
