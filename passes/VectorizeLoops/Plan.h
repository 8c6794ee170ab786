// Every decision about a nest, made before any vector code is built.

#ifndef MULTIRAMP_PASSES_VECTORIZELOOPS_PLAN_H
#define MULTIRAMP_PASSES_VECTORIZELOOPS_PLAN_H

#include "lib/IR/Remarks.h"
#include "passes/VectorizeLoops/LaneWise.h"
#include "passes/VectorizeLoops/Nest.h"
#include "passes/VectorizeLoops/Updates.h"
#include "passes/VectorizeLoops/Variation.h"

namespace multiramp::vectorize {

struct RegisterFile {
  int64_t bits;
  /// 0 for no limit.
  int64_t count;
  /// Whether a tile may be wider than was asked, to keep them busy.
  bool interleaves;

  int64_t needed(int64_t lanes, int64_t elementBits) const {
    return llvm::divideCeilSigned(lanes * elementBits, bits);
  }
};

/// Why a loop stays scalar.
struct Refusal {
  RemarkTag cause;
  std::string reason;
};

/// The tiles of a loop in which no clamp acts and no bounds check fails.
struct Interior {
  /// Every value of `low` is below every value of `high`.
  struct Condition {
    SymbolicRange low, high;
    bool allowsEqual;
    /// The other way round will do as well.
    bool eitherWay = false;
  };

  /// In these, the counter of a vector loop stands for its tile's first lane.
  llvm::SmallVector<Condition, 0> conditions;
  /// What the results of some ops are then.
  llvm::DenseMap<mlir::Operation *, mlir::Value> replacements;
};

/// Each lane along `rows` runs the loop `delay` iterations behind the one
/// before.
struct Shear {
  /// 0 if tiles are rectangles.
  DimSet rows = 0;
  int64_t delay = 0;
};

struct LoopPlan {
  RequestedDim requested;
  /// The bit of this loop's dimension.
  DimSet dim = 0;
  /// The lanes of a full tile, and of one step over an edge. 1 is serial.
  int64_t lanes = 1, edgeLanes = 1;
  /// How many tiles of the requested lanes run as one, which has `lanes`.
  int64_t interleaving = 1;
  /// Of the narrowest element that is dense along the loop; 0 if none is.
  int64_t denseBits = 0;
  /// The trip count is `lanes`.
  bool isWhole = false;
  /// In a vector's shape, dimensions stand in the order of this.
  size_t rank = 0;
  /// What had the tile made narrower than it could have been.
  llvm::StringRef narrowedFor;

  std::optional<Refusal> refusal;
  /// The lanes are safe only under the plan's run-time test.
  bool isTested = false;
  /// For each carried value that is a plain reduction.
  llvm::SmallVector<std::optional<Reduction>, 1> reductions;
  llvm::SmallVector<Selection, 0> selections;
  llvm::SmallVector<OwnReduction, 0> ownReductions;
  Interior interior;
  Shear shear;

  bool isVector() const { return lanes > 1; }
  bool isLaneWise() const {
    return !selections.empty() || !ownReductions.empty();
  }
};

struct Plan {
  mlir::scf::ExecuteRegionOp scope;
  /// The loops with a request, outer ones first.
  llvm::MapVector<mlir::Operation *, LoopPlan> loops;
  Updates updates;
  /// The writes in which two lanes may have one address.
  llvm::DenseSet<mlir::Operation *> colliding;
  /// The values that some subscript is computed from.
  llvm::DenseSet<mlir::Value> addressing;
  /// The loads that stand for the ends of a clamped one.
  llvm::DenseSet<mlir::Operation *> borderLoads;
  /// The serial loops that full tiles write out, with their trip counts.
  llvm::DenseMap<mlir::Operation *, int64_t> unrolled;
  Variation variation;

  /// The plan is right only where this holds.
  RuntimeTest test;
  /// These own the variables of `test` and of the interiors.
  IndexAnalysis subscripts{IndexAnalysis::Overflow::Undefined};
  IndexAnalysis values{IndexAnalysis::Overflow::Wraps};

  /// Null unless `op` is a loop that gets lanes.
  LoopPlan *vectorLoop(mlir::Operation *op);
  /// The vector loops round `op`, itself included, that are among `dims`.
  llvm::SmallVector<LoopPlan *> loopsAround(mlir::Operation *op,
                                            DimSet dims = ~DimSet{0});
  void updateVariation();
};

/// Recognises the reductions of a nest, which rewrites its scalar code, and
/// decides the rest. Without `allowsTests` the plan holds unconditionally.
Plan planNest(mlir::scf::ExecuteRegionOp scope, RegisterFile registers,
              bool allowsTests);

// The steps of planNest that have files of their own.

/// Orders the dimensions, and settles the lanes of tiles and edges.
void shapeTiles(Plan &plan, llvm::ArrayRef<MemoryAccess> accesses,
                RegisterFile registers);
/// Rewrites each load whose dense subscript is clamped as a choice of loads.
void splitClampedLoads(Plan &plan);
/// Fills `plan.unrolled`.
void unrollShortLoops(Plan &plan, RegisterFile registers);
/// How many tiles of `loop` are best run as one, dependences aside.
int64_t chooseInterleaving(Plan &plan, mlir::scf::ForOp loop,
                           RegisterFile registers);
/// Finds the interior of each vector loop, and builds the replacements.
void findInteriors(Plan &plan);
/// Shears the tiles of the loops whose accumulation overlaps itself.
void shearTiles(Plan &plan, llvm::ArrayRef<MemoryAccess> accesses);

/// `roots`, and the values in `scope` that arithmetic computes them from.
llvm::DenseSet<mlir::Value> arithmeticBehind(llvm::ArrayRef<mlir::Value> roots,
                                             mlir::Operation *scope);

} // namespace multiramp::vectorize

#endif // MULTIRAMP_PASSES_VECTORIZELOOPS_PLAN_H
