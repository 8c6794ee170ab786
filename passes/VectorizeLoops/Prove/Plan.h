// The schedule of a nest, as far as it is proved right, and all that the
// emitter needs to know to apply it.

#ifndef MULTIRAMP_PASSES_VECTORIZELOOPS_PROVE_PLAN_H
#define MULTIRAMP_PASSES_VECTORIZELOOPS_PROVE_PLAN_H

#include "lib/Analysis/MemoryAccess.h"
#include "lib/Analysis/Variation.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Remarks.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"
#include "lib/Machine/Machine.h"
#include "passes/VectorizeLoops/Prepare/Updates.h"

namespace multiramp::vectorize {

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
    /// The opposite order will do as well.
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

/// `running kind contribution`. Only `combiner` reads the running value, as its
/// first operand.
struct IsolatedReduction {
  CombiningKind kind;
  mlir::arith::FastMathFlags flags;
  mlir::Operation *combiner;

  mlir::Value contribution() const { return combiner->getOperand(1); }
};

/// How the iterations after the last full tile run.
enum class RemainderForm {
  /// In tiles of the remainder's lanes, the last of them masked.
  Masked,
  /// In unmasked tiles, each size half the one before, and then one by one.
  Halving,
  Scalar,
};

struct LoopPlan {
  Schedule schedule;
  /// The bit of this loop's dimension.
  DimSet dim = 0;
  /// The lanes of a full tile and of the remainder loop. 1 is serial.
  int64_t lanes = 1, remainderLanes = 1;
  RemainderForm remainderForm = RemainderForm::Masked;
  /// How many of the schedule's tiles make up those `lanes`.
  int64_t interleaving = 1;
  /// The trip count is `lanes`.
  bool isWhole = false;
  /// In a vector's shape, dimensions stand in the order of this.
  size_t rank = 0;

  std::optional<Refusal> refusal;
  /// The lanes are safe only under the plan's run-time test.
  bool isTested = false;
  Recurrences recurrences;
  /// For each carried value that is a plain reduction.
  llvm::SmallVector<std::optional<IsolatedReduction>, 1> reductions;
  llvm::SmallVector<Selection, 0> selections;
  llvm::SmallVector<CustomReduction, 0> customReductions;
  Interior interior;
  Shear shear;

  bool isVector() const { return lanes > 1; }
  void refuse(RemarkTag cause, std::string reason);
  bool isLaneWise() const {
    return !selections.empty() || !customReductions.empty();
  }
};

struct Plan {
  mlir::scf::ExecuteRegionOp scope;
  const Machine *machine = nullptr;
  /// The loops that want lanes, outer ones first.
  llvm::MapVector<mlir::Operation *, LoopPlan> loops;
  IsolatedUpdates updates;
  /// The combiner of each isolated scan, and its loop.
  llvm::DenseMap<mlir::Operation *, mlir::scf::ForOp> scans;
  /// The writes in which two lanes may have one address.
  llvm::DenseSet<mlir::Operation *> colliding;
  /// The values that some subscript is computed from.
  llvm::DenseSet<mlir::Value> addressing;
  /// The loads that stand for the ends of a clamped one.
  llvm::DenseSet<mlir::Operation *> borderLoads;
  /// The serial loops that full tiles unroll, with their trip counts.
  llvm::DenseMap<mlir::Operation *, int64_t> unrolled;
  Variation variation;

  /// The plan is right only where this holds.
  RuntimeTest test;
  /// These own the variables of `test` and of the interiors.
  IndexAnalysis subscripts{IndexAnalysis::Overflow::Undefined};
  IndexAnalysis values{IndexAnalysis::Overflow::Wraps};

  /// Null unless `op` is a loop that gets lanes.
  LoopPlan *vectorLoop(mlir::Operation *op);
  /// The vector loops around `op`, itself included, that are among `dims`.
  llvm::SmallVector<LoopPlan *> loopsAround(mlir::Operation *op,
                                            DimSet dims = ~DimSet{0});
  void updateVariation();
};

/// Proves the schedule of the nest in `scope`, whose scalar code it rewrites on
/// the way. Without `allowsTests` the plan holds unconditionally.
Plan planNest(mlir::scf::ExecuteRegionOp scope, const Machine &machine,
              bool allowsTests);

// The steps of planNest that have files of their own.

/// Rewrites each load whose dense subscript is clamped as a choice of loads.
void splitClampedLoads(Plan &plan);
/// Refuses the lanes that a carried value or an op does not allow, and isolates
/// the reductions and scans of the other loops.
void refuseUnsupportedLoops(Plan &plan, bool allowsTests);
/// Refuses the lanes that would reorder two accesses, and interleaves the tiles
/// for which that is safe. Fills `plan.colliding`.
void checkDependences(Plan &plan, llvm::ArrayRef<MemoryAccess> accesses,
                      bool allowsTests);
/// Finds the interior of each vector loop, and builds the replacements.
void findInteriors(Plan &plan);
/// Spares a remainder loop its mask where that would be slower than scalar
/// code.
void chooseRemainderForms(Plan &plan, llvm::ArrayRef<MemoryAccess> accesses);
/// Shears the tiles that the schedule wants sheared, where that is safe.
void shearTiles(Plan &plan, llvm::ArrayRef<MemoryAccess> accesses);

} // namespace multiramp::vectorize

#endif // MULTIRAMP_PASSES_VECTORIZELOOPS_PROVE_PLAN_H
