#include "passes/Schedule/Steps.h"

#include "lib/Analysis/Band.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Walks.h"
#include "passes/Schedule/Lanes/RegisterTile.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

static bool awaitsLanes(Operation *op) {
  return hasRequest(op) && Schedule::of(op).lanes == 0;
}

static void writeSchedules(RegisterTile &tile) {
  for (const TileLoop &loop : tile.loops)
    if (awaitsLanes(loop.loop->op))
      loop.schedule.attachTo(loop.loop->op);
  for (const NestLoop *loop : llvm::make_first_range(tile.unrolled)) {
    Schedule schedule = Schedule::of(loop->op);
    schedule.unrolled = true;
    schedule.attachTo(loop->op);
  }
}

void schedule::shapeTile(scf::ForOp root, const Machine &machine) {
  Nest nest(root);
  nest.reorder(scheduledOrder(findPlacedBand(root)));
  RegisterTile tile(nest, machine);
  orderAxes(tile);
  fitTile(tile);
  tile.refuseDependentLoops();
  unrollShortLoops(tile);
  interleaveTiles(tile);
  shearTiles(tile);
  writeSchedules(tile);
}

/// A band whose loops change places counts as one loop.
static bool startsTile(Operation *op, const Machine &machine) {
  auto loop = dyn_cast<scf::ForOp>(op);
  if (!loop || !isInNormalForm(loop))
    return false;
  Band band = findPlacedBand(loop);
  if (!band.empty())
    return llvm::any_of(band, wantsLanes);
  // On a GPU, a loop that contains a launch runs on the host.
  return wantsLanes(loop) && !(machine.isGPU && contains(loop, isLaunch));
}

void schedule::chooseLanes(Operation *root, const Machine &machine) {
  auto isRoot = [&](Operation *op) { return startsTile(op, machine); };
  for (Operation *loop : findOutermost(root, isRoot)) {
    if (contains(loop, awaitsLanes))
      shapeTile(cast<scf::ForOp>(loop), machine);
    walkNest(loop, [&](Operation *op) {
      if (op->getNumRegions() != 0 && !isEntered(op))
        chooseLanes(op, machine);
    });
  }
}
