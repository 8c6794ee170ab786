#ifndef MULTIRAMP_PASSES_IMPORT_STEPS_H
#define MULTIRAMP_PASSES_IMPORT_STEPS_H

#include "mlir/IR/Operation.h"

namespace multiramp {

/// Keeps a huge step from wrapping the counter of a loop in a hand-scheduled
/// kernel. Other loops get a trip count, but these keep their bounds.
void limitKernelSteps(mlir::Operation *root);

} // namespace multiramp

#endif // MULTIRAMP_PASSES_IMPORT_STEPS_H
