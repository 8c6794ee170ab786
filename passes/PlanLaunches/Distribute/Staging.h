// Brings one value of the body into local memory, for all points of a tile.
//
// The work-items load it along the side on which it is dense, and may then read
// it in any order. Loading has two halves, so that other work can run between
// them.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_STAGING_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_STAGING_H

#include "passes/PlanLaunches/Distribute/Tile.h"

namespace multiramp::plan {

class Staging {
public:
  /// What the readers of the tile need. A row is along the dense side.
  struct Readers {
    /// What a row may be padded by, best first.
    llvm::ArrayRef<int64_t> paddingBytes;
    llvm::function_ref<int64_t(int64_t pitch)> countPasses;
  };

  /// Chooses the layout of `value`, which is computed under `root`.
  Staging(const Machine &machine, mlir::Operation *root, mlir::Value value,
          int64_t rows, int64_t columns, const Readers &readers);

  int64_t getPitch() const { return pitch; }
  int64_t countElements() const { return runs.rows * pitch; }
  int64_t countBytes() const;

  /// The points of the launch that the tile has along one side.
  struct Span {
    const TileSide &side;
    Index first;
    /// Whether the points past the side's end must be zeros. Otherwise they may
    /// repeat others.
    bool needsZeros = false;
  };

  struct Source {
    Span rows, columns;
    /// Has the counters of neither side.
    const mlir::IRMapping &batch;
  };

  /// The runs that are on their way.
  struct Pending {
    mlir::Value array;
    /// Null if they go straight to local memory.
    mlir::Value registers;
    mlir::Value areInRegisters;
    /// Of each run in the array.
    llvm::SmallVector<Index> places;
  };

  /// Starts to fill the tile at `base` in `array`, if `isWanted`. That is
  /// false only where a span that needs zeros lies past the end of its side.
  Pending start(Group &group, const Source &source, mlir::Value array,
                const Index &base, mlir::Value isWanted) const;

  /// Ends all of `pending`, and waits for the group.
  static void finish(Group &group, llvm::ArrayRef<Pending> pending);

private:
  bool copiesAsynchronously(const Group &group, const TileSide &columns) const;

  void copyAsynchronously(mlir::ImplicitLocOpBuilder &b, const Run &run,
                          mlir::Value array, const Index &place) const;
  void startWholeRuns(Group &group, const Source &source,
                      const Pending &pending) const;
  void fillRunByRun(Group &group, const Source &source, const Pending &pending,
                    const Index &base) const;

  mlir::Operation *root;
  mlir::Value value;
  Runs runs;
  int64_t pitch = 0;
};

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_STAGING_H
