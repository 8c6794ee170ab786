#ifndef MULTIRAMP_CODEGEN_GPU_DIVISIONS_H
#define MULTIRAMP_CODEGEN_GPU_DIVISIONS_H

#include "mlir/IR/Operation.h"

namespace multiramp {

/// No GPU divides in hardware, and 64 bits take several times as long as 32.
/// This makes each unsigned `index` division by a variable use 32 bits where
/// its operands fit, and lets a remainder share the quotient.
void narrowDivisions(mlir::Operation *kernel);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_GPU_DIVISIONS_H
