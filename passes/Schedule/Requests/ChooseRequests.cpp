// Gives every nest the register tiles that the search finds, and notes for the
// user what bounds each innermost loop.

#include "passes/Schedule/Steps.h"

#include "lib/IR/Requests.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"
#include "passes/Schedule/Requests/TileSearch.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

static void noteLimit(const TileChoice &choice) {
  const Estimate &estimate = choice.estimate;
  editSchedule(choice.tile.columns->op(), [&](Schedule &schedule) {
    schedule.note = estimate.memory > std::max(estimate.issue, estimate.latency)
                        ? "bound by memory"
                    : estimate.latency > estimate.issue
                        ? "bound by latency"
                        : "bound by issue slots";
  });
}

static void noteScalarLoops(TileSearch &search, const ModelLoop &loop) {
  if (wantsLanes(loop.op()))
    return;
  for (const ModelLoop *child : loop.children)
    noteScalarLoops(search, *child);
  if (!loop.children.empty())
    return;
  StringRef obstacle = search.findObstacle(loop);
  editSchedule(loop.op(), [&](Schedule &schedule) {
    schedule.note = obstacle.empty() ? "lanes would not pay" : obstacle;
  });
}

void schedule::chooseRequests(Operation *root, const Machine &machine,
                              RequestOptions options) {
  auto endsSearch = [](Operation *op) {
    return isa<scf::ForOp, gpu::GPUFuncOp>(op);
  };
  for (Operation *op : findOutermost(root, endsSearch)) {
    auto loop = dyn_cast<scf::ForOp>(op);
    Schedule schedule = Schedule::of(op);
    // Each nest of a fused tile may have a small version, which is too much
    // code to give full tiles.
    bool isCold = !wantsRemarks(op) ||
                  (schedule.small && op->getParentOfType<scf::ForOp>());
    if (!loop || wantsLanes(loop) || (isCold && !schedule.small))
      continue;
    // Gathers at the borders are much code, for a fallback that seldom runs.
    if (!wantsRemarks(op) && contains(op, [](Operation *inner) {
          return isa<scf::ForOp>(inner) &&
                 gainsFromPeeling(cast<scf::ForOp>(inner));
        }))
      continue;
    if (holdsOtherNests(loop)) {
      chooseRequests(loop, machine, options);
      continue;
    }
    Nest nest(loop);
    TileSearch search(nest, machine,
                      {.isCold = isCold, .lanes = options.lanes});
    for (const TileChoice &choice : search.findTiles()) {
      requestTile(choice, options.arePrivate);
      noteLimit(choice);
    }
    if (const ModelLoop *first = search.getModel().getRoot(); first && !isCold)
      noteScalarLoops(search, *first);
  }
}
