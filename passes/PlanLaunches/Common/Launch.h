// The loops of a launch, as the planners for CPUs and GPUs see them.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_COMMON_LAUNCH_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_COMMON_LAUNCH_H

#include "lib/Analysis/Band.h"
#include "passes/PlanLaunches/Common/Combiner.h"

namespace multiramp::plan {

/// The loops of the launch that begins at `loop`, if they are proved parallel
/// and their results can be combined. Otherwise none.
Band findLaunchAt(mlir::scf::ForOp loop);

/// Some of the points along one dimension of a launch.
struct BoxSide {
  unsigned dimension = 0;
  Index begin;
  /// Without it the side is the one point `begin`.
  std::optional<Index> end;
  int64_t grain = 1;
};

class Launch {
public:
  /// `b` is left just before `loops`, and emits whatever is computed from the
  /// launch. The caller erases the loops once it has copied them.
  Launch(mlir::ImplicitLocOpBuilder &b, const Band &loops);

  /// Whether grains of `grain` points are known to leave no partial one.
  bool isWholeGrains(unsigned dimension, int64_t grain) const;

  /// The points of the grains `[begin, end)`, each of `grain` points.
  BoxSide sideOfGrains(unsigned dimension, const Index &begin, const Index &end,
                       int64_t grain) const;

  /// Copies the body for the points of a box, whose sides come outermost first,
  /// and gives the accumulator after them. The new loops keep the requests and
  /// the lanes. If the combiner has no identity, only the last side does, and
  /// it must not be empty.
  ValueList emitBox(llvm::ArrayRef<BoxSide> sides, mlir::ValueRange accumulator,
                    bool keepsLanes = true) const;

  /// Refuses the call unless one index can number all points without wrapping.
  void checkPointCount() const;

  /// Roughly the scalar operations of one point. It uses no loop bound that is
  /// in `unknown`.
  Index estimateCost(const llvm::DenseSet<mlir::Value> &unknown = {}) const;

  mlir::scf::ForOp getOutermost() const { return loops.front(); }
  mlir::scf::ForOp getInnermost() const { return loops.back(); }
  unsigned getRank() const { return loops.size(); }
  bool hasInnerLoops() const;

  mlir::ImplicitLocOpBuilder &b;
  const Band loops;
  Combiner combiner;
  /// The points along each dimension; never negative.
  llvm::SmallVector<Index> extents;
  llvm::SmallVector<int64_t> grains;

private:
  /// Maps the sides that are single points, and gives the others.
  llvm::SmallVector<BoxSide> fixPoints(llvm::ArrayRef<BoxSide> sides,
                                       mlir::IRMapping &mapping) const;
  /// `running` has the values that the body combines onto, with no valid flag.
  ValueList emitLoops(llvm::ArrayRef<BoxSide> ranges, mlir::ValueRange running,
                      mlir::IRMapping mapping, bool keepsLanes,
                      int64_t depth = 0) const;
  ValueList emitWithoutIdentity(llvm::ArrayRef<BoxSide> ranges,
                                mlir::ValueRange accumulator,
                                mlir::IRMapping mapping, bool keepsLanes) const;
  mlir::Value counterOf(const BoxSide &side) const;
};

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_COMMON_LAUNCH_H
