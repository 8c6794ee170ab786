// A register tile while its shape is being chosen: a nest, and the lanes that
// its loops have so far. These choices decide speed alone, since a tile may
// always be narrower than was asked, and its dimensions may stand in any order.

#ifndef MULTIRAMP_PASSES_SCHEDULE_LANES_REGISTERTILE_H
#define MULTIRAMP_PASSES_SCHEDULE_LANES_REGISTERTILE_H

#include "lib/Analysis/Nest.h"
#include "lib/Analysis/Variation.h"
#include "lib/IR/Schedule.h"
#include "lib/Machine/Machine.h"

namespace multiramp::schedule {

/// A loop with a request.
struct TileLoop {
  NestLoop *loop;
  int64_t requested;
  Schedule schedule;
  DimSet dim = 0;
  /// The vectorizer will refuse its lanes, and say why.
  bool isRefused = false;
  /// The bits of the narrowest element that is dense along it; 0 if none is.
  int64_t denseBits = 0;

  bool isVector() const { return schedule.lanes > 1 && !isRefused; }
  int64_t getLanes() const { return schedule.lanes * schedule.interleave; }
  /// Whether the trip count is the number of lanes.
  bool isWhole() const {
    return loop->trips == Interval::exactly(schedule.lanes);
  }
};

using TileLoops = llvm::SmallVector<TileLoop *>;

int64_t countLanes(llvm::ArrayRef<TileLoop *> loops);

/// A value that a loop will keep in registers from iteration to iteration.
struct CarriedVector {
  mlir::Type element;
  DimSet dims;
  /// Each iteration has to wait for the one before.
  bool isAccumulator;
};

class RegisterTile {
public:
  /// Gives each loop of `nest` the lanes that it asks for and can have.
  RegisterTile(Nest &nest, const Machine &machine);

  /// Null unless the loop in the place of `op` has lanes.
  TileLoop *vectorLoopAt(mlir::Operation *op);
  /// The vector loops at and around `op` that are among `dims`, innermost
  /// first.
  TileLoops loopsAround(mlir::Operation *op, DimSet dims = ~DimSet{0});
  /// The same, in the order of a vector's dimensions.
  TileLoops axesAround(mlir::Operation *op, DimSet dims = ~DimSet{0});

  /// The op that will hold `access`: an element that stays in a register is
  /// loaded and stored outside its loops.
  mlir::Operation *parentOf(const MemoryAccess &access);
  llvm::SmallVector<CarriedVector> carriedBy(const NestLoop &loop);
  /// The registers that a value of `type` takes at `op`; 0 for a scalar.
  int64_t countRegisters(mlir::Operation *op, DimSet dims, mlir::Type type);

  /// Refuses the lanes that would reorder two accesses.
  void refuseDependentLoops();

  Nest &nest;
  const Machine &machine;
  /// Outer ones first.
  llvm::SmallVector<TileLoop, 0> loops;
  /// An accumulation is one access.
  llvm::SmallVector<MemoryAccess, 0> accesses;
  Variation variation;
  /// The serial loops to unroll, with their trip counts.
  llvm::DenseMap<const NestLoop *, int64_t> unrolled;

private:
  TileLoop *findVectorLoop(mlir::Operation *op);
  void updateVariation();
};

// The steps that shape a tile, in order.

/// Orders the dimensions, so that the densest is last.
void orderAxes(RegisterTile &tile);
/// Narrows the tile until it fits the registers, the stack and the limits on
/// code, and then sizes the remainder loops.
void fitTile(RegisterTile &tile);
void unrollShortLoops(RegisterTile &tile);
void interleaveTiles(RegisterTile &tile);
void shearTiles(RegisterTile &tile);

/// 1 if `access` steps through neighbouring elements along `loop`, less if
/// through nearby ones, and 0 if dense loads would be of no use.
double densityAlong(RegisterTile &tile, const MemoryAccess &access,
                    const TileLoop &loop);

} // namespace multiramp::schedule

#endif // MULTIRAMP_PASSES_SCHEDULE_LANES_REGISTERTILE_H
