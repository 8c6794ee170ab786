// An outermost parallel loop, as the planners for CPUs and GPUs see it.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_LAUNCH_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_LAUNCH_H

#include "lib/IR/Remarks.h"
#include "passes/PlanLaunches/Combiner.h"

namespace multiramp::plan {

/// Some of the points along one induction variable.
struct Side {
  unsigned dimension = 0;
  Index begin;
  /// Without it the side is the one point `begin`.
  std::optional<Index> end;
  int64_t lanes = 1;
};

class Launch {
public:
  /// Makes each induction variable of `loop` count from 0 by 1, which leaves
  /// the loop fit only to be copied and erased. `b` is left just before it, and
  /// emits whatever is computed from the launch.
  Launch(mlir::ImplicitLocOpBuilder &b, mlir::scf::ParallelOp loop);

  /// Whether tiles of `lanes` points are known to leave no partial one.
  bool isWholeTiles(unsigned dimension, int64_t lanes) const;

  /// The points of the tiles `[begin, end)`, each of `lanes` points.
  Side sideOfTiles(unsigned dimension, const Index &begin, const Index &end,
                   int64_t lanes) const;

  /// Copies the body for the points of a box, whose sides come outermost first,
  /// and gives the accumulator after them. The copy carries the request,
  /// with the lanes of the sides. If the combiner has no identity, only the
  /// last side has lanes, and it must not be empty.
  ValueList emitBox(llvm::ArrayRef<Side> sides,
                    mlir::ValueRange accumulator) const;
  /// The same as serial loops, without the request.
  ValueList emitSerialBox(llvm::ArrayRef<Side> sides,
                          mlir::ValueRange accumulator) const;

  /// Roughly the scalar operations of one point. It uses no loop bound that is
  /// in `unknown`.
  Index estimateCost(const llvm::DenseSet<mlir::Value> &unknown = {}) const;

  mlir::Block *getBody() const { return body; }
  unsigned getRank() const { return extents.size(); }
  bool hasInnerLoops() const;

  mlir::ImplicitLocOpBuilder &b;
  Combiner combiner;
  /// The points along each induction variable; never negative.
  llvm::SmallVector<Index> extents;
  llvm::SmallVector<int64_t> request;

private:
  /// Maps the sides that are single points, and gives the others.
  llvm::SmallVector<Side> fixPoints(llvm::ArrayRef<Side> sides,
                                    mlir::IRMapping &mapping) const;
  ValueList emitParallel(llvm::ArrayRef<Side> ranges,
                         mlir::ValueRange accumulator,
                         mlir::IRMapping &mapping) const;
  ValueList emitRow(Side side, mlir::ValueRange accumulator,
                    mlir::IRMapping &mapping) const;
  ValueList emitSerial(llvm::ArrayRef<Side> ranges,
                       mlir::ValueRange accumulator,
                       mlir::IRMapping &mapping) const;

  mlir::Block *body;
};

/// Moves the pure ops that `loop` does not change to just before it.
void hoistInvariants(mlir::Operation *loop);

/// Takes the request off `loop`, if it has one, with a remark that says why.
void declineRequest(mlir::Operation *loop, RemarkTag tag, llvm::StringRef why);

/// Fails, with an error, on a combiner that cannot be applied outside its loop.
mlir::LogicalResult verifyCombiners(mlir::scf::ParallelOp loop);

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_LAUNCH_H
