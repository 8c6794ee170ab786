// Brings one value of the body into local memory, for all points of a tile.
//
// The work-items load it along the side on which it is dense, and may then read
// it in any order. Loading has two halves, so that other work can run between
// them. Points outside the launch get zeros.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_STAGING_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_STAGING_H

#include "passes/PlanLaunches/Distribute/Tile.h"

namespace multiramp::plan {

class Staging {
public:
  /// What the readers of the tile need. A row is along the dense side.
  struct Readers {
    int64_t alignmentBytes;
    llvm::function_ref<int64_t(int64_t pitch)> countPasses;
  };

  /// Chooses the layout of `value`, which is computed under `root`.
  Staging(const Machine &machine, mlir::Operation *root, mlir::Value value,
          int64_t rows, int64_t columns, const Readers &readers);

  int64_t getPitch() const { return pitch; }
  int64_t countElements() const { return runs.rows * pitch; }
  int64_t countBytes() const;

  struct Source {
    const TileSide &rows, &columns;
    Index firstRow, firstColumn;
    /// Has the counters of neither side.
    const mlir::IRMapping &batch;
  };

  /// The runs that are on their way.
  struct Pending {
    mlir::Value array;
    /// Null if they go straight to local memory.
    mlir::Value registers;
    /// Whether each was started, and its place in the array.
    llvm::SmallVector<std::pair<mlir::Value, Index>> runs;
  };

  /// Starts to fill the tile at `base` in `array`, if `isWanted`.
  Pending start(Group &group, const Source &source, mlir::Value array,
                const Index &base, mlir::Value isWanted) const;

  /// Ends all of `pending`, and waits for the group.
  static void finish(Group &group, llvm::ArrayRef<Pending> pending);

private:
  bool copiesAsynchronously(const Group &group, const TileSide &columns) const;

  mlir::Operation *root;
  mlir::Value value;
  Runs runs;
  int64_t pitch = 0;
};

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_STAGING_H
