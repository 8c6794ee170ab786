#ifndef MULTIRAMP_CODEGEN_GPU_CHECKS_LOWERCHECKS_H
#define MULTIRAMP_CODEGEN_GPU_CHECKS_LOWERCHECKS_H

#include "codegen/GPU/Checks/CheckReporter.h"
#include "multiramp/Signature.h"

namespace multiramp {

/// Replaces each `mr.check` in a legalized `kernel`, and returns what the
/// kernel then does to the check record. If that is anything, the record is its
/// last parameter. `followsChecks` says that an earlier kernel of the call may
/// have failed, in which case this one does nothing.
Access lowerChecks(mlir::gpu::GPUFuncOp kernel, bool followsChecks,
                   CheckMessageTable &messages);

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_GPU_CHECKS_LOWERCHECKS_H
