#include "passes/PlanLaunches/Distribute/Distribute.h"

#include "lib/IR/Schedule.h"
#include "passes/PlanLaunches/Distribute/Group.h"

using namespace mlir;
using namespace multiramp;

bool plan::emitDistributedLaunch(const Band &loops, KernelWriter &kernels) {
  // A launch that reduces combines its results over lone work-items.
  if (loops.front()->getNumResults() != 0)
    return false;
  if (Schedule::of(loops.back()).tile != 0) {
    if (emitProductTiles(loops, kernels) || emitTransposedTiles(loops, kernels))
      return true;
    reportFallback(loops.front(), "tiles");
  }
  return emitTeams(loops, kernels);
}
