#include "passes/Schedule/Groups/Groups.h"

#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"
#include "passes/Schedule/Steps.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

void schedule::chooseHeldUpdates(func::FuncOp function) {
  function.walk([](scf::ForOp loop) {
    if (isLaunch(loop))
      editSchedule(loop, [](Schedule &schedule) { schedule.holds = true; });
  });
}

/// Whether a schedule that was given has made these choices.
static bool isDecided(Operation *root) {
  return contains(root, [](Operation *op) {
    Schedule schedule = Schedule::of(op);
    return schedule.shared || schedule.tile != 0;
  });
}

static void chooseGroupsIn(Operation *op, const Machine &machine) {
  for (Operation *inner : findOutermost(op, llvm::IsaPred<scf::ForOp>)) {
    auto loop = cast<scf::ForOp>(inner);
    Band launch = findBand(loop);
    launch.erase(llvm::find_if_not(launch, isLaunch), launch.end());
    if (launch.empty() && contains(loop, isLaunch)) {
      chooseGroupsIn(loop, machine);
    } else if (Schedule::of(loop).serial || isDecided(loop)) {
      continue;
    } else if (launch.empty()) {
      chooseLoneTeam(loop, machine);
    } else {
      Nest nest(loop);
      if (loop.getNumResults() == 0)
        chooseGroupTile(nest, launch, machine);
      chooseTeams(nest, launch, machine);
    }
  }
}

void schedule::chooseGroups(func::FuncOp function, const Machine &machine) {
  if (machine.isGPU)
    chooseGroupsIn(function, machine);
}
