// Gives each group its own copy of the small tables that a launch updates with
// atomics, as a histogram does:
//
//   for each point                     local[:] = 0;  barrier
//     atomic bins[key] += 1     ->     for each point
//                                        atomic local[key] += 1
//                                      barrier;  atomic bins[:] += local[:]

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_GPU_PRIVATETABLES_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_GPU_PRIVATETABLES_H

#include "lib/IR/Combiners.h"
#include "lib/Machine/Machine.h"
#include "passes/PlanLaunches/Common/Launch.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace multiramp::plan {

class PrivateTables {
public:
  /// Finds the tables, and emits the host's test of whether each has a copy.
  PrivateTables(const Launch &launch, const Machine &machine);

  bool empty() const { return tables.empty(); }

  /// Rewrites `walk`, the loop over a work-item's points, which every work-item
  /// of `kernel` reaches.
  void applyTo(mlir::gpu::GPUFuncOp kernel, mlir::Operation *walk) const;

private:
  struct Table {
    mlir::Value buffer;
    CombiningKind kind;
    llvm::SmallVector<Index> shape;
    /// The elements of the copy.
    int64_t capacity;
    /// Whether the table fits, and nothing else reaches its memory.
    mlir::Value isCopied;
  };

  void forEachOwnElement(const Table &table,
                         llvm::function_ref<void(const Index &)> body) const;
  void redirectAtomics(const Table &table, mlir::Value copy,
                       mlir::Operation *walk) const;
  void merge(const Table &table, mlir::Value copy) const;

  mlir::ImplicitLocOpBuilder &b;
  int64_t groupSize;
  llvm::SmallVector<Table, 1> tables;
};

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_GPU_PRIVATETABLES_H
