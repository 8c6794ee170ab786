// On a CPU, each outermost parallel loop is a launch.

#include "passes/Schedule/Steps.h"

#include "lib/IR/Loops.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"
#include "passes/Schedule/Launches/LoopOrder.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

static int64_t estimateOpsPerCycle(scf::ForOp launch, const Machine &machine) {
  int64_t lanes = 1;
  launch.walk([&](scf::ForOp loop) {
    int64_t together = 1;
    for (scf::ForOp dimension : dimensionsOf(loop))
      together *= getRequest(dimension).front();
    lanes = std::max(lanes, together);
  });
  // Work that is worth sharing does not fit in the first-level cache, and the
  // next level delivers about a cache line in a cycle, however wide a register.
  int64_t lanesInCacheLine = machine.lineBytes * 8 / 32;
  return std::min(machine.issueWidth *
                      std::min(lanes, machine.lanesInRegister(32)),
                  lanesInCacheLine);
}

/// Without an identity, a task starts from one point that is peeled off its
/// row. So only the innermost dimension can have lanes, and the body is there
/// twice.
static bool suitsCustomCombiner(const Band &order, Block &body) {
  return getRequest(order.back()).front() > 1 &&
         llvm::none_of(body,
                       [](Operation &op) { return contains(&op, hasRequest); });
}

static void scheduleLaunch(scf::ForOp loop, const Machine &machine) {
  Band band = findBand(loop);
  band.truncate(std::min(band.size(), dimensionsOf(loop).size()));
  if (band.empty() || !canCombineInLaunch(band, /*isWhole=*/true)) {
    if (wantsRemarks(loop))
      emitTaggedRemark(loop.getLoc(), RemarkTag::Launch)
          << "runs on the calling thread: its results cannot be combined "
             "outside "
             "the loop";
    return;
  }

  // With inner loops, the order is the user's choice of what stays in cache.
  Block &body = *band.back().getBody();
  Band order = band;
  if (band.size() > 1 && llvm::none_of(llvm::make_pointer_range(body),
                                       containsOp<LoopLikeOpInterface>)) {
    Nest nest(loop);
    order = orderByDensity(nest, band).loops;
  }
  int64_t opsPerCycle = estimateOpsPerCycle(loop, machine);
  for (auto [position, dimension] : llvm::enumerate(order)) {
    Schedule schedule = Schedule::of(dimension);
    schedule.launch = true;
    schedule.order = position;
    schedule.grain = getRequest(dimension).front();
    schedule.opsPerCycle = opsPerCycle;
    schedule.attachTo(dimension);
  }
  if (hasCustomCombiner(band.back()) && !suitsCustomCombiner(order, body))
    declineRequest(loop, RemarkTag::CarriedDependence,
                   "a combiner has no known identity");
}

void schedule::chooseTasks(func::FuncOp function, const Machine &machine) {
  // A parallel loop inside a request is part of that request's register tile.
  auto endsSearch = [](Operation *op) {
    return isParallel(op) || wantsLanes(op) || isPlaced(op);
  };
  for (Operation *loop : findOutermost(function, endsSearch))
    if (isParallel(loop) && !isPlaced(loop))
      scheduleLaunch(cast<scf::ForOp>(loop), machine);
}
