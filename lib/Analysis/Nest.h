// A loop in normal form and all that is in it, as the scheduler sees it. Asking
// never changes the IR, so several schedules can be compared on one Nest.

#ifndef MULTIRAMP_LIB_ANALYSIS_NEST_H
#define MULTIRAMP_LIB_ANALYSIS_NEST_H

#include "lib/Analysis/Dependence.h"
#include "lib/Analysis/Recurrence.h"
#include "lib/Analysis/Stride.h"
#include "lib/Analysis/Update.h"

namespace multiramp {

struct NestLoop {
  /// Has the counter, the trip count, the request and the schedule.
  mlir::scf::ForOp op;
  /// The op in whose place the loop runs: `op`, unless the nest was reordered.
  mlir::scf::ForOp place;
  Interval trips;
  /// Of `place`, since carried values do not move.
  Recurrences recurrences;
};

struct NestUpdate {
  Update update;
  /// Set for an accumulation.
  std::optional<Reduction> reduction;
  /// The outermost loop over which the element can stay in a register, or null.
  mlir::scf::ForOp holder;

  bool commutes() const { return reduction && reduction->mayReorder; }
};

class Nest {
public:
  explicit Nest(mlir::scf::ForOp root);
  Nest(const Nest &) = delete;

  mlir::scf::ForOp getRoot() const { return root; }
  IndexAnalysis &getAnalysis() { return analysis; }

  // Loops.

  /// Outer ones first.
  llvm::MutableArrayRef<NestLoop> getLoops() { return loops; }
  /// The loop that runs in the place of `op`, or null.
  NestLoop *loopAt(mlir::Operation *op);
  /// Those around `op`, and at `op` itself, innermost first.
  llvm::SmallVector<NestLoop *> loopsAround(mlir::Operation *op);
  /// Describes the nest as if the perfectly nested loops from the root inwards
  /// ran in this order.
  void reorder(llvm::ArrayRef<mlir::scf::ForOp> order);

  // Accesses.

  /// In the order of the text.
  llvm::ArrayRef<MemoryAccess> getAccesses() const { return accesses; }
  Stride strideOf(const MemoryAccess &access, mlir::scf::ForOp loop);
  /// The addresses that `access` touches in some iterations of each of `loops`,
  /// from the current ones on. Fails unless it is linear in their counters.
  mlir::FailureOr<MultiRamp>
  rampOf(const MemoryAccess &access,
         llvm::ArrayRef<std::pair<mlir::scf::ForOp, int64_t>> loops);

  /// The updates of memory, as far as a run-time test can allow them.
  llvm::ArrayRef<NestUpdate> getUpdates();
  /// The update that `access` is the load or the store of, or null.
  const NestUpdate *updateOf(mlir::Operation *access);
  /// The accesses, of which atomics and the accumulations that commute
  /// may change places; `isReordered` may pick others. Such an accumulation is
  /// one access, its store.
  llvm::SmallVector<MemoryAccess, 0> getCommutingAccesses(
      llvm::function_ref<bool(const NestUpdate &)> isReordered = nullptr);

  // Dependences.

  /// `list` must outlive the result.
  DependenceAnalysis analyze(llvm::ArrayRef<MemoryAccess> list) {
    return {analysis, root, list};
  }
  llvm::SmallVector<Dependence, 0> findDependences();
  /// From this nest to `next`, which comes later in the same block.
  llvm::SmallVector<Dependence, 0> findDependences(mlir::scf::ForOp next);

  // Cost.

  /// Whether a subscript is computed from `value`.
  bool isAddressing(mlir::Value value);
  /// The instructions in one iteration of `loop`, where each op is there
  /// `copiesOf(op, its value)` times. Subscripts are taken to be free, and so
  /// are elements that stay in a register.
  int64_t countInstructions(
      const NestLoop &loop,
      llvm::function_ref<int64_t(mlir::Operation *, mlir::Value)> copiesOf);

private:
  mlir::scf::ForOp root;
  IndexAnalysis analysis;
  llvm::SmallVector<NestLoop, 0> loops;
  llvm::DenseMap<mlir::Operation *, size_t> loopIndices;
  llvm::SmallVector<MemoryAccess, 0> accesses;

  // These are found on first use.
  std::optional<llvm::SmallVector<NestUpdate, 0>> updates;
  llvm::DenseMap<mlir::Operation *, size_t> updateIndices;
  std::optional<llvm::DenseSet<mlir::Value>> addressing;
};

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_NEST_H
