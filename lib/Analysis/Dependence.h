// Whether the iterations of a loop may run side by side.
//
// Scalar code runs the instances of two accesses in the order of their loop
// counters, and then of the text. Vector code runs them in the order of their
// tiles, and then of the text. The two orders differ only for instances whose
// first differing counter belongs to a vector loop and lies within one tile; so
// each loop can be judged alone, once the loops inside it are decided.
//
// A parallel loop is judged like any other, except that its atomics may run in
// any order, and that it is trusted where loaded subscripts decide whether
// plain loads and stores meet.
//
// A verdict stays right if any loop that is not whole later gets fewer lanes.

#ifndef MULTIRAMP_LIB_ANALYSIS_DEPENDENCE_H
#define MULTIRAMP_LIB_ANALYSIS_DEPENDENCE_H

#include "lib/Analysis/AccessPair.h"

namespace multiramp {

/// How a loop's iterations are grouped. The default is a serial loop.
struct LaneGrouping {
  int64_t lanes = 1;
  /// Whether all its iterations are always in one tile.
  bool isWhole = false;
};

/// Two accesses that may touch one element, `first` in the earlier iteration.
struct Conflict {
  const MemoryAccess *first, *second;
  /// False where values that are known only at run time play a part.
  bool isCertain;
};

/// Where the sink of a dependence runs, relative to its source, along one loop.
enum class Direction : uint8_t { Earlier, Same, Later, Any };

/// Some instance of `source` and a later one of `sink` may touch one element,
/// and one of them writes it.
struct Dependence {
  mlir::Operation *source, *sink;
  /// For each loop around both, outermost first. `Any` stands where the
  /// addresses cannot be compared, and past a depth of six.
  llvm::SmallVector<Direction> directions;
};

class DependenceAnalysis {
public:
  /// `accesses` are those under `anchor`, in the order of the text, and must
  /// outlive this. A run-time test uses only values from outside `anchor`.
  DependenceAnalysis(IndexAnalysis &analysis, mlir::Operation *anchor,
                     llvm::ArrayRef<MemoryAccess> accesses)
      : analysis(analysis), anchor(anchor), accesses(accesses) {}

  using GroupingOf = llvm::function_ref<LaneGrouping(mlir::Operation *)>;

  /// A pair of accesses whose order the lanes of `loop` would change. The loops
  /// count from 0 in steps of 1. A conflict that a run-time test can exclude is
  /// added to `test` instead, unless that is null.
  std::optional<Conflict> findReordered(mlir::scf::ForOp loop,
                                        GroupingOf groupingOf,
                                        RuntimeTest *test);

  /// Whether two lanes that differ along `loop` may be at one address when
  /// `access` runs once.
  bool lanesMayCollide(const MemoryAccess &access, mlir::scf::ForOp loop,
                       GroupingOf groupingOf);

  /// A pair of accesses, one a write, that may meet from different iterations
  /// of `loop` within one run of `within`. That is `loop` itself, or a loop in
  /// which it is perfectly nested.
  std::optional<Conflict> findCarried(mlir::scf::ForOp loop,
                                      mlir::scf::ForOp within,
                                      RuntimeTest *test);

  /// Every dependence from an access in `from` to one in `to`, with one entry
  /// for each combination of directions. They are one loop, or `to` comes later
  /// in the same block; its loops are then paired with those of `from` by
  /// depth.
  llvm::SmallVector<Dependence, 0> findDependences(mlir::scf::ForOp from,
                                                   mlir::scf::ForOp to);

private:
  using ListCases = llvm::function_ref<llvm::SmallVector<Distances>(
      llvm::ArrayRef<mlir::Operation *> loops, bool secondComesFirst)>;

  /// Looks at the pairs within `loop`, on behalf of `judged`.
  std::optional<Conflict> findConflict(mlir::scf::ForOp loop,
                                       mlir::scf::ForOp judged,
                                       ListCases listCases, RuntimeTest *test);
  bool isTrusted(const MemoryAccess &first, const MemoryAccess &second,
                 mlir::scf::ForOp loop);
  bool dependsOnLoad(mlir::Value value, mlir::Operation *loop);
  bool isInvariantIn(mlir::Value value, mlir::Operation *loop,
                     unsigned depth = 0);

  IndexAnalysis &analysis;
  mlir::Operation *anchor;
  llvm::ArrayRef<MemoryAccess> accesses;
  llvm::DenseMap<std::pair<mlir::Value, mlir::Operation *>, bool> invariance,
      loadedness;
};

/// Whether a run-time test before `anchor` can tell if two memrefs overlap.
bool canTestOverlap(mlir::Value lhs, mlir::Value rhs, mlir::Operation *anchor);

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_DEPENDENCE_H
