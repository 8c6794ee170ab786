#include "passes/Schedule/Lanes/RegisterTile.h"

#include "lib/IR/Elements.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

double schedule::densityAlong(RegisterTile &tile, const MemoryAccess &access,
                              const TileLoop &loop) {
  Stride stride = tile.nest.strideOf(access, loop.loop->op);
  if (!stride.isRegular)
    return 0;
  if (loop.schedule.panel > 0 && !access.writes && stride.moves())
    return 1;
  if (stride.isProbablyOne && stride.exact)
    return 0.5;
  return stride.estimate == 1                      ? 1
         : stride.isNear() || stride.isProbablyOne ? 0.5
                                                   : 0;
}

/// A serial loop inside the tile, such as a reduction, is likely to be long.
static double weightOfLoop(RegisterTile &tile, Operation *op) {
  if (!isa<LoopLikeOpInterface>(op))
    return 1;
  const NestLoop *loop = tile.nest.loopAt(op);
  return loop && !wantsLanes(loop->op)
             ? std::clamp<double>(loop->trips.max, 4, 32)
             : 4;
}

void schedule::orderAxes(RegisterTile &tile) {
  DenseMap<const TileLoop *, double> scores;
  Operation *outside = tile.nest.getRoot()->getParentOp();
  for (const MemoryAccess &access : tile.accesses) {
    Operation *parent = tile.parentOf(access);
    TileLoops loops =
        tile.loopsAround(parent, tile.variation.ofSubscripts(access.op));
    // An access counts by its lanes, and by how deep in the loops it lies.
    double weight = (access.writes ? 2.0 : 1.0) * countLanes(loops);
    for (Operation *op = parent; op != outside; op = op->getParentOp())
      weight *= weightOfLoop(tile, op);
    for (TileLoop *loop : loops) {
      double density = densityAlong(tile, access, *loop);
      if (density == 0)
        continue;
      scores[loop] += weight * density * std::min<int64_t>(loop->getLanes(), 8);
      int64_t bits = bitsOf(access.getElementType());
      loop->denseBits =
          loop->denseBits ? std::min(loop->denseBits, bits) : bits;
    }
  }

  // Of two loops that are as dense, the inner one goes last.
  TileLoops order = llvm::to_vector(llvm::make_pointer_range(tile.loops));
  llvm::sort(order, [&](TileLoop *lhs, TileLoop *rhs) {
    return std::pair(scores.lookup(lhs), lhs) <
           std::pair(scores.lookup(rhs), rhs);
  });
  for (auto [axis, loop] : llvm::enumerate(order))
    loop->schedule.axis = axis;
}
