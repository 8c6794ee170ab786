#ifndef MULTIRAMP_PASSES_VECTORIZELOOPS_EMIT_TILEEMITTER_H
#define MULTIRAMP_PASSES_VECTORIZELOOPS_EMIT_TILEEMITTER_H

#include "lib/Transforms/ControlFlow.h"
#include "passes/VectorizeLoops/Emit/LaneSpace.h"
#include "passes/VectorizeLoops/Prove/Plan.h"

#include "mlir/IR/IRMapping.h"

namespace multiramp::vectorize {

/// Builds the vector code of a plan, and leaves the scalar nest as it is.
class TileEmitter {
public:
  TileEmitter(Plan &plan, mlir::OpBuilder &builder);

  /// Emits the nest at the builder's place, and gives its results.
  llvm::SmallVector<mlir::Value> emit();

  /// For each scalar access in a vector loop, what it became in a full tile.
  const llvm::MapVector<mlir::Operation *, mlir::Operation *> &
  getAccesses() const {
    return accesses;
  }

private:
  static constexpr unsigned maxSplits = 2;

  /// What changes on the way into a loop or a branch.
  struct EmitState {
    LaneSpace lanes;
    /// How many more loops may be split into full tiles and a remainder loop.
    /// Each remainder loop lowers it, so that the code does not double with
    /// each level of the nest.
    unsigned splitsLeft = maxSplits;
    bool isInMaskedRemainder = false;
    llvm::SmallVector<const Interior *, 2> interiors = {};
  };

  DimSet dimsOf(mlir::ValueRange scalars) const {
    return plan.variation.of(scalars) & context.lanes.all();
  }
  LaneValue lanesOf(mlir::Value scalar) const {
    return {emitted.lookupOrDefault(scalar), dimsOf(scalar)};
  }
  mlir::Value get(mlir::Value scalar, DimSet dims) const {
    return context.lanes.spread(lanesOf(scalar), dims);
  }
  /// Each of `scalars`, along the dimensions of its partner in `like`.
  ValueList getLike(mlir::ValueRange scalars, mlir::ValueRange like) const;
  llvm::SmallVector<mlir::Type> typesOf(mlir::ValueRange scalars) const;
  ValueList zerosLike(mlir::ValueRange scalars);
  /// For each of `like`, lane by lane.
  ValueList select(LaneValue condition, mlir::ValueRange chosen,
                   mlir::ValueRange otherwise, mlir::ValueRange like);
  mlir::Value index(mlir::Location loc, int64_t value);

  /// Builds an `scf.if` whose sides `emitSide` fills.
  ValueList emitUniformIf(mlir::Location loc, mlir::Value condition,
                          mlir::TypeRange types,
                          llvm::function_ref<ValueList(bool side)> emitSide);

  // TileEmitter.cpp
  void emitBlock(mlir::Block &block);
  void emitOp(mlir::Operation *op);
  void emitElementwise(mlir::Operation *op);

  // Accesses.cpp
  void emitAllocation(mlir::Operation *op);
  ValueList subscriptsOf(mlir::Operation *access, DimSet dims);
  mlir::Value emitLoad(mlir::Operation *access, DimSet dims);
  mlir::Operation *emitWrite(mlir::Operation *access);
  void emitLaneByLane(mlir::Operation *atomic);
  void emitAccess(mlir::Operation *access);

  // Checks.cpp
  void emitCheck(mlir::Operation *op);

  // Branches.cpp
  ValueList emitSide(mlir::scf::IfOp branch, bool side);
  ValueList emitMaskedSide(mlir::scf::IfOp branch, bool side,
                           LaneValue condition);
  ValueList emitIf(mlir::scf::IfOp branch);
  ValueList emitWhile(mlir::scf::WhileOp loop);

  // Loops.cpp
  using Body = llvm::function_ref<ValueList(mlir::Value first,
                                            mlir::ValueRange carried)>;
  ValueList emitSteps(mlir::Location loc, mlir::Value from, mlir::Value to,
                      int64_t step, mlir::ValueRange carried, Body body);
  ValueList emitTile(mlir::scf::ForOp loop, mlir::Value first, int64_t lanes,
                     mlir::ValueRange carried, LaneValue limit = {});
  ValueList emitRemainder(mlir::scf::ForOp loop, mlir::Value from,
                          mlir::Value to, mlir::ValueRange carried);

  ValueList emitRagged(mlir::scf::ForOp loop, mlir::ValueRange carried);
  mlir::Value countFullTiles(mlir::scf::ForOp loop, mlir::Value trips);
  ValueList emitFullTiles(mlir::scf::ForOp loop, mlir::Value fromTile,
                          mlir::Value toTile, mlir::ValueRange carried);
  ValueList emitWithoutMasks(mlir::scf::ForOp loop, mlir::Value trips,
                             mlir::ValueRange carried);
  ValueList emitFor(mlir::scf::ForOp loop);

  // LaneWise.cpp
  using Merge =
      llvm::function_ref<ValueList(mlir::ValueRange, mlir::ValueRange)>;
  ValueList mergeLanes(const LoopPlan &vector, ValueList values, DimSet dims,
                       Merge merge);
  void mergeSelection(mlir::scf::ForOp loop, const Selection &selection,
                      mlir::Value iterations, ValueList &carried);
  mlir::Value mergeCustomReduction(mlir::scf::ForOp loop,
                                   const CustomReduction &own,
                                   mlir::Value start, mlir::Value partials);
  ValueList emitLaneWiseTile(mlir::scf::ForOp loop, mlir::Value tile,
                             mlir::ValueRange running);
  ValueList emitLaneWiseTiles(mlir::scf::ForOp loop, mlir::Value tiles,
                              mlir::ValueRange carried);
  ValueList emitLaneWise(mlir::scf::ForOp loop, mlir::Value trips,
                         mlir::ValueRange carried);

  // Scans.cpp
  DimSet scannedDim(mlir::Operation *combiner) const;
  void emitScan(mlir::Operation *combiner);
  bool countsArrivalsAt(mlir::Operation *op, mlir::Value value) const;
  bool emitCheckOfCount(mlir::Operation *op);
  mlir::Operation *emitCompressingStore(mlir::Operation *access);

  // Sheared.cpp
  int64_t reachOf(const Shear &shear) const;
  void emitShearedTile(mlir::scf::ForOp loop, mlir::Value position,
                       int64_t lanes, mlir::Value trips, bool isHead);
  llvm::SmallVector<mlir::Operation *> emitInvariants(mlir::scf::ForOp loop);
  void emitSheared(mlir::scf::ForOp loop, mlir::Value trips);

  // Interior.cpp
  ValueList emitRun(mlir::scf::ForOp loop, mlir::Value tile, mlir::Value trips,
                    mlir::ValueRange carried, bool isOnlyTile);
  ValueList emitInteriorAndBorders(mlir::scf::ForOp loop, mlir::Value trips,
                                   mlir::ValueRange carried);

  Plan &plan;
  mlir::OpBuilder &builder;
  EmitState context;
  mlir::IRMapping emitted;
  /// From the counter of each vector loop to the first lane of its tile.
  mlir::IRMapping tileStarts;
  /// A scan's running value before the tile being emitted, and after it.
  struct ScanEnds {
    mlir::Value start, total;
  };
  llvm::DenseMap<mlir::Value, ScanEnds> scanEnds;
  /// The ops that are emitted as part of a reduction or an accumulation.
  llvm::DenseSet<mlir::Operation *> absorbed;
  llvm::MapVector<mlir::Operation *, mlir::Operation *> accesses;
};

} // namespace multiramp::vectorize

#endif // MULTIRAMP_PASSES_VECTORIZELOOPS_EMIT_TILEEMITTER_H
