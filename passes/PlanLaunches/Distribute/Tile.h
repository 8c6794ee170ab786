// The points of a group's tile, and how work-items go over them.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_TILE_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_TILE_H

#include "lib/Ramp/Distribution.h"
#include "passes/PlanLaunches/Distribute/Group.h"

namespace multiramp::plan {

/// One side of a tile: some loops, whose points are numbered as one.
class TileSide {
public:
  /// `extents` are never negative.
  TileSide(const Band &loops, llvm::ArrayRef<Index> extents);
  /// For some of the loops of `launch`.
  TileSide(const Launch &launch, const Band &loops);

  /// Maps the counters to the point `first`, with the innermost `further` on.
  void locate(mlir::ImplicitLocOpBuilder &b, mlir::IRMapping &mapping,
              const Index &first, const Index &further = 0) const;

  mlir::Value contains(mlir::ImplicitLocOpBuilder &b, const Index &point) const;

  /// Whether `length` points from `first` on exist, and differ only in the
  /// innermost counter.
  mlir::Value containsRun(mlir::ImplicitLocOpBuilder &b, const Index &first,
                          int64_t length) const;

  /// Whether no run of `length` points leaves the innermost loop, or the side.
  mlir::Value hasWholeRuns(mlir::ImplicitLocOpBuilder &b, int64_t length) const;

  Band loops;
  Index extent;

private:
  /// Innermost first.
  llvm::SmallVector<Index> radices;
};

/// Where a group's tile lies in its launch.
struct TilePlace {
  /// Has the counters of the loops that are on neither side.
  mlir::IRMapping batch;
  Index firstRow, firstColumn;
};

/// The tiles of a launch. Those along a row are numbered first.
struct TileGrid {
  TileGrid(const Launch &launch, const Band &rowLoops, const Band &columnLoops);

  /// Whether the schedule's extents can be dealt out.
  bool isValid() const { return isTileExtent(height) && isTileExtent(width); }
  static bool isTileExtent(int64_t extent);

  Index countTiles() const;
  TilePlace locate(mlir::ImplicitLocOpBuilder &b, const Index &tile) const;

  TileSide batch, rows, columns;
  int64_t height, width;
};

/// A tile of `rows` by `columns`, cut into runs along its rows. Neighbouring
/// work-items take neighbouring runs, as far as one line of memory goes.
struct Runs {
  /// A run is one wide access of `elementBytes` each, or shorter so that all
  /// work-items have one. The second row that they take is `skip` further on.
  Runs(const Machine &machine, int64_t rows, int64_t columns,
       int64_t elementBytes, int64_t skip = 1);

  /// `rowStride * row + columnStride * column` of the start of each run.
  Distribution read(int64_t rowStride, int64_t columnStride) const;

  /// False for a work-item that is left over.
  mlir::Value includes(const Group &group) const;

  int64_t rows, columns, length;
  Distribution starts;
};

/// The lane of `ramp` at `position`, which wraps around. Strides are constant.
Index laneAt(const MultiRamp &ramp, const Index &position);

/// Copies the ops under `root` that `value` is computed from, as far as
/// `mapping` lacks them.
mlir::Value recompute(mlir::OpBuilder &b, mlir::Operation *root,
                      mlir::Value value, mlir::IRMapping &mapping);

/// One run of points along a side.
struct Run {
  using Point = llvm::function_ref<void(mlir::IRMapping &, const Index &lane)>;

  /// Where all its points exist, they are the lanes of one vector.
  void emitWhole(mlir::ImplicitLocOpBuilder &b, Point point) const;
  /// Otherwise they go one by one, and `missing` takes the place of the others.
  void emitPartial(mlir::ImplicitLocOpBuilder &b, Point point,
                   Point missing = nullptr) const;
  mlir::Value isWhole(mlir::ImplicitLocOpBuilder &b) const;

  const TileSide &along;
  Index first;
  int64_t length;
  /// Has all counters but those of `along`.
  mlir::IRMapping mapping;
  /// Whether those are in range.
  mlir::Value exists;
};

using TilePoint = llvm::function_ref<void(mlir::IRMapping &, const Index &row,
                                          const Index &column)>;

/// Runs `point` on each of `runs`, with its coordinates among them. `rowOf`
/// gives the row of the tile for such a row.
void emitRuns(Group &group, const Runs &runs, const TileGrid &grid,
              const TilePlace &place,
              llvm::function_ref<Index(const Index &)> rowOf, TilePoint point,
              TilePoint missing = nullptr);

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_TILE_H
