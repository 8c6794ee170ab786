// Which kernels of a call may run after which.

#ifndef MULTIRAMP_CODEGEN_GPU_CHECKS_LAUNCHORDER_H
#define MULTIRAMP_CODEGEN_GPU_CHECKS_LAUNCHORDER_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace multiramp {

/// It outlives the host code, so that it can be asked once the passes have
/// removed the checks that they could prove.
class LaunchOrder {
public:
  LaunchOrder() = default;
  explicit LaunchOrder(mlir::Operation *host);

  /// Those of `kernels` that may run after one that has a check.
  llvm::DenseSet<mlir::Operation *>
  findFollowersOfChecks(llvm::ArrayRef<mlir::gpu::GPUFuncOp> kernels) const;

private:
  /// The launches of a kernel lie within these positions in the host code. A
  /// launch in a loop counts as lying at both ends of the outermost loop.
  struct LaunchSpan {
    int64_t first = INT64_MAX;
    int64_t last = 0;
  };
  llvm::DenseMap<mlir::Operation *, LaunchSpan> spans;
};

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_GPU_CHECKS_LAUNCHORDER_H
