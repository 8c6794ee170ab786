// Which ops and values of a function belong to the host, and which to the GPU.
//
// A value stays on the device from where it is made to where it is used. It is
// read back only if it decides a bound, a branch, a size or a view. A check
// runs on the host if all of its operands are there, and on the device
// otherwise.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_GPU_HOSTDEVICESPLIT_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_GPU_HOSTDEVICESPLIT_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/DenseSet.h"

namespace multiramp::plan {

enum class Role {
  /// The outermost loop of a launch.
  Launch,
  /// A loop or branch that the host runs, whose blocks are split in turn.
  Control,
  /// The host runs it, after all device code before it.
  HostEffect,
  /// The host runs it, at any time after its operands.
  HostValue,
  /// Device code without effects, which any kernel can repeat.
  DeviceValue,
  /// Device code that runs once, in order.
  DeviceEffect,
  Terminator,
};

/// Values that a loop or branch passes on: each receiver gets some source.
struct Flow {
  llvm::SmallVector<mlir::OpOperand *, 2> sources;
  llvm::SmallVector<mlir::Value, 2> receivers;
};

/// `op` has the role `Control`.
llvm::SmallVector<Flow> flowsOf(mlir::Operation *op);

class HostDeviceSplit {
public:
  explicit HostDeviceSplit(mlir::func::FuncOp function);

  /// For an op directly in the function or in a `Control` op.
  Role roleOf(mlir::Operation *op) const { return roles.at(op); }

  /// The values that the host never sees.
  llvm::DenseSet<mlir::Value> onDevice;

private:
  void classify(mlir::Block &block);
  void markNeededOnHost();
  bool spreadOnDevice();

  /// In program order.
  llvm::SmallVector<mlir::Operation *> ops;
  llvm::DenseMap<mlir::Operation *, Role> roles;
  llvm::SmallVector<Flow> flows;
  llvm::DenseSet<mlir::Value> neededOnHost;
};

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_GPU_HOSTDEVICESPLIT_H
