#ifndef MULTIRAMP_PASSES_VECTORIZELOOPS_EMITTER_H
#define MULTIRAMP_PASSES_VECTORIZELOOPS_EMITTER_H

#include "passes/VectorizeLoops/Lanes.h"
#include "passes/VectorizeLoops/Plan.h"

#include "mlir/IR/IRMapping.h"

namespace multiramp::vectorize {

/// Builds the vector code of a plan, and leaves the scalar nest as it is.
class Emitter {
public:
  Emitter(Plan &plan, mlir::OpBuilder &builder);

  /// Emits the nest at the builder's place, and gives its results.
  llvm::SmallVector<mlir::Value> emit();

  /// For each scalar access in a vector loop, what it became in a full tile.
  const llvm::MapVector<mlir::Operation *, mlir::Operation *> &
  getAccesses() const {
    return accesses;
  }

private:
  using Values = llvm::SmallVector<mlir::Value>;

  static constexpr unsigned maxSplits = 2;

  /// What changes on the way into a loop or a branch.
  struct Context {
    Lanes lanes;
    /// How many more loops may get a full body beside their edge. Edges use
    /// these up, so that code does not double with each level of the nest.
    unsigned splitsLeft = maxSplits;
    bool isInMaskedEdge = false;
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
  Values getLike(mlir::ValueRange scalars, mlir::ValueRange like) const;
  llvm::SmallVector<mlir::Type> typesOf(mlir::ValueRange scalars) const;
  Values zerosLike(mlir::ValueRange scalars);
  /// For each of `like`, lane by lane.
  Values select(LaneValue condition, mlir::ValueRange chosen,
                mlir::ValueRange otherwise, mlir::ValueRange like);
  mlir::Value index(mlir::Location loc, int64_t value);

  /// Builds an `scf.if` whose sides `emitSide` fills.
  Values emitUniformIf(mlir::Location loc, mlir::Value condition,
                       mlir::TypeRange types,
                       llvm::function_ref<Values(bool side)> emitSide);

  // Emitter.cpp
  void emitBlock(mlir::Block &block);
  void emitOp(mlir::Operation *op);
  void emitElementwise(mlir::Operation *op);

  // EmitAccesses.cpp
  void emitAllocation(mlir::Operation *op);
  Values subscriptsOf(mlir::Operation *access, DimSet dims);
  mlir::Value emitLoad(mlir::Operation *access, DimSet dims);
  mlir::Operation *emitWrite(mlir::Operation *access);
  void emitLaneByLane(mlir::Operation *atomic);
  void emitAccess(mlir::Operation *access);

  // EmitBranches.cpp
  Values emitSide(mlir::scf::IfOp branch, bool side);
  Values emitMaskedSide(mlir::scf::IfOp branch, bool side, LaneValue condition);
  Values emitIf(mlir::scf::IfOp branch);
  Values emitWhile(mlir::scf::WhileOp loop);

  // EmitLoops.cpp
  using Body =
      llvm::function_ref<Values(mlir::Value first, mlir::ValueRange carried)>;
  Values emitSteps(mlir::Location loc, mlir::Value from, mlir::Value to,
                   int64_t step, mlir::ValueRange carried, Body body);
  Values emitTile(mlir::scf::ForOp loop, mlir::Value first, int64_t lanes,
                  mlir::ValueRange carried, LaneValue limit = {});
  Values emitEdge(mlir::scf::ForOp loop, mlir::Value from, mlir::Value to,
                  mlir::ValueRange carried);
  Values emitRagged(mlir::scf::ForOp loop, mlir::ValueRange carried);
  mlir::Value countFullTiles(mlir::scf::ForOp loop, mlir::Value trips);
  Values emitFullTiles(mlir::scf::ForOp loop, mlir::Value fromTile,
                       mlir::Value toTile, mlir::ValueRange carried);
  Values emitFor(mlir::scf::ForOp loop);

  // EmitLaneWise.cpp
  using Merge = llvm::function_ref<Values(mlir::ValueRange, mlir::ValueRange)>;
  Values mergeLanes(const LoopPlan &vector, Values values, DimSet dims,
                    Merge merge);
  void mergeSelection(mlir::scf::ForOp loop, const Selection &selection,
                      mlir::Value iterations, Values &carried);
  mlir::Value mergeOwnReduction(mlir::scf::ForOp loop, const OwnReduction &own,
                                mlir::Value start, mlir::Value partials);
  Values emitLaneWiseTile(mlir::scf::ForOp loop, mlir::Value tile,
                          mlir::ValueRange running);
  Values emitLaneWiseTiles(mlir::scf::ForOp loop, mlir::Value tiles,
                           mlir::ValueRange carried);
  Values emitLaneWise(mlir::scf::ForOp loop, mlir::Value trips,
                      mlir::ValueRange carried);

  // EmitSheared.cpp
  int64_t reachOf(const Shear &shear) const;
  void emitShearedTile(mlir::scf::ForOp loop, mlir::Value position,
                       int64_t lanes, mlir::Value trips, bool isHead);
  llvm::SmallVector<mlir::Operation *> emitInvariants(mlir::scf::ForOp loop);
  void emitSheared(mlir::scf::ForOp loop, mlir::Value trips);

  // EmitInterior.cpp
  Values emitRun(mlir::scf::ForOp loop, mlir::Value tile, mlir::Value trips,
                 mlir::ValueRange carried, bool isOnlyTile);
  Values emitInteriorAndBorders(mlir::scf::ForOp loop, mlir::Value trips,
                                mlir::ValueRange carried);

  Plan &plan;
  mlir::OpBuilder &builder;
  Context context;
  mlir::IRMapping emitted;
  /// From the counter of each vector loop to the first lane of its tile.
  mlir::IRMapping tileStarts;
  /// The ops that are emitted as part of a reduction or an accumulation.
  llvm::DenseSet<mlir::Operation *> absorbed;
  llvm::MapVector<mlir::Operation *, mlir::Operation *> accesses;
};

} // namespace multiramp::vectorize

#endif // MULTIRAMP_PASSES_VECTORIZELOOPS_EMITTER_H
