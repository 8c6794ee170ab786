// What all distributed kernels share.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_GROUP_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_GROUP_H

#include "passes/PlanLaunches/GPU/KernelWriter.h"

#include "mlir/IR/IRMapping.h"

namespace multiramp::plan {

/// The kernel that is being written, as one of its work-items sees it.
struct Group {
  mlir::ImplicitLocOpBuilder &b;
  const Machine &machine;
  mlir::gpu::GPUFuncOp kernel;
  /// The number of the work-item in its group.
  Index item;
  /// What the host has tested.
  Alignments alignments = {};

  mlir::Value allocateLocal(mlir::Type element, int64_t count);
  /// Private to the work-item.
  mlir::Value allocateRegisters(mlir::Type element, int64_t count) const;
};

struct GroupTasks {
  /// Follows the host function's name in the kernel's.
  llvm::StringRef role;
  Index count;
  /// With fewer groups than tasks, the host dispatches the grid several times.
  /// A loop in the kernel would keep all its invariants in registers.
  Grid groups;
  /// If these do not hold, a second kernel runs.
  Alignments alignments;
};

/// A grid with a group for each of `tasks`, as far as the device allows.
Grid fitGrid(mlir::ImplicitLocOpBuilder &b, const Index &tasks);

void launchGroups(
    mlir::ImplicitLocOpBuilder &b, KernelWriter &kernels,
    const GroupTasks &tasks,
    llvm::function_ref<void(Group &, const Index &task)> emitTask);

/// The group's part of `launchGroups`, for a kernel that has one task.
Group enterGroup(mlir::ImplicitLocOpBuilder &b, const Machine &machine,
                 mlir::gpu::GPUFuncOp kernel);

using LoopBody = llvm::function_ref<ValueList(Index, mlir::ValueRange)>;

/// A loop of `count` iterations that the vectorizer runs as one vector.
ValueList emitLanes(mlir::ImplicitLocOpBuilder &b, int64_t count,
                    mlir::ValueRange carried, LoopBody body);

/// Copies the body of `loop`, whose arguments `mapping` has, and gives what it
/// yields.
ValueList cloneBody(mlir::OpBuilder &b, mlir::scf::ForOp loop,
                    mlir::IRMapping &mapping);

ValueList lookUp(const mlir::IRMapping &mapping, mlir::ValueRange values);

mlir::Value both(mlir::ImplicitLocOpBuilder &b, mlir::Value lhs,
                 mlir::Value rhs);

/// Gives the request of `loop`, if it has one, its remark.
void reportDealtRequest(mlir::scf::ForOp loop);

/// Says that the launch at `loop` runs without the `plan` of its schedule.
void reportFallback(mlir::Operation *loop, llvm::StringRef plan);

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_GROUP_H
