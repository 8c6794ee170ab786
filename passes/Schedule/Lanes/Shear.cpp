// The register tiles of `out[i + j] += ...` overlap at their ends, and those
// ragged ends cost more than the middle. If each row of lanes starts `i`
// earlier by its own `j`, a tile is a parallelogram: all its rows update the
// same elements, and no other tile does.

#include "passes/Schedule/Lanes/RegisterTile.h"

#include "lib/IR/Walks.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

/// In a shorter loop, the two masked ends dominate.
static constexpr int64_t minTiles = 4;

/// What varies along `own` alone is computed again for each row, so it must be
/// no more than dense loads.
static bool rowsAreCheap(RegisterTile &tile, const TileLoop &own, DimSet rows) {
  Operation *place = own.loop->place;
  for (const MemoryAccess &access : tile.accesses) {
    if (!place->isAncestor(access.op) ||
        !(tile.variation.ofSubscripts(access.op) & own.dim))
      continue;
    std::optional<int64_t> stride =
        tile.nest.strideOf(access, own.loop->op).asConstant();
    if (stride != 1 && stride != -1)
      return false;
  }
  bool isCheap = true;
  walkNest(place, [&](Operation *op) {
    isCheap &= !isa<LoopLikeOpInterface>(op);
    for (Value result : op->getResults())
      isCheap &= (tile.variation.of(result) & (own.dim | rows)) != own.dim ||
                 isa<memref::LoadOp, CastOpInterface>(op) ||
                 tile.nest.isAddressing(result);
  });
  return isCheap;
}

/// Whether the rows of `sum` along `rows` overlap each other, at a fixed shift.
static bool rowsOverlap(RegisterTile &tile, const MemoryAccess &sum,
                        const TileLoop &rows, const TileLoop &own) {
  FailureOr<MultiRamp> ramp = tile.nest.rampOf(
      sum, {{rows.loop->op, rows.getLanes()}, {own.loop->op, own.getLanes()}});
  return succeeded(ramp) && ramp->dims().front().stride != 0 &&
         aliasFree(*ramp).verdict == AliasFreedom::Unproved;
}

static bool gainsFromShear(RegisterTile &tile, const TileLoop &own) {
  Operation *place = own.loop->place;
  bool isOneTile = tile.machine.isGPU && isLaunch(own.loop->op);
  if (isOneTile || own.loop->trips.max / minTiles < own.getLanes())
    return false;
  for (const MemoryAccess &sum : tile.accesses)
    if (sum.commutesAs && place->isAncestor(sum.op))
      for (TileLoop *rows : tile.loopsAround(place->getParentOp()))
        if (rowsOverlap(tile, sum, *rows, own) &&
            rowsAreCheap(tile, own, rows->dim))
          return true;
  return false;
}

void schedule::shearTiles(RegisterTile &tile) {
  for (TileLoop &loop : tile.loops)
    loop.schedule.sheared = loop.isVector() && gainsFromShear(tile, loop);
}
