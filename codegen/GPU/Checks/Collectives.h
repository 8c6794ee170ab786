// Barriers and shuffles, which a work-item must reach even after it has failed.

#ifndef MULTIRAMP_CODEGEN_GPU_CHECKS_COLLECTIVES_H
#define MULTIRAMP_CODEGEN_GPU_CHECKS_COLLECTIVES_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace multiramp {

bool isCollective(mlir::Operation *op);

/// At least as many lanes as take part in any collective under `op`. The other
/// lanes of the sub-group need not reach it.
int64_t countCollectiveLanes(mlir::Operation *op);

/// Keeps the control flow around a kernel's collectives uniform. A dead
/// work-item still computes pure arithmetic, but gets zeros for everything
/// else. Control flow that depends on those needs an agreement on who is alive.
class Collectives {
public:
  /// Analyzes `kernel`, before its checks are lowered.
  explicit Collectives(mlir::gpu::GPUFuncOp kernel);

  /// Whether a dead work-item could decide the branch, the bounds or the
  /// condition of `op` differently from a live one, or never leave the loop.
  bool mayDiverge(mlir::Operation *op) const { return divergent.contains(op); }
  /// Whether the condition of the `scf.while` `loop` depends on data.
  bool testsData(mlir::Operation *loop) const {
    return loopsOnData.contains(loop);
  }
  /// Whether the length of any loop depends on data.
  bool hasLoopOnData() const { return !loopsOnData.empty(); }

  /// Whether all work-items of the group are alive.
  mlir::Value agreeInGroup(mlir::ImplicitLocOpBuilder &b, mlir::Value alive);
  /// Whether this work-item and the first `lanes` of its sub-group are alive.
  static mlir::Value agreeInSubgroup(mlir::ImplicitLocOpBuilder &b,
                                     mlir::Value alive, int64_t lanes);
  /// Emits the code that `agreeInGroup` needs at the start of the kernel.
  void finish();

private:
  mlir::gpu::GPUFuncOp kernel;
  llvm::DenseSet<mlir::Operation *> divergent, loopsOnData;
  /// A word of local memory, which is 1 once a work-item is known to be dead.
  mlir::Value deathFlag;
};

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_GPU_CHECKS_COLLECTIVES_H
