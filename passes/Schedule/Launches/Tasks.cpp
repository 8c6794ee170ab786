// On a CPU, the outermost independent loops of each nest are a launch.

#include "passes/Schedule/Steps.h"

#include "lib/Analysis/Cost.h"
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
    for (Operation *around = loop; around != launch->getParentOp();
         around = around->getParentOp())
      together *= isa<scf::ForOp>(around) ? getRequest(around).front() : 1;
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

/// The loops at the start of `band` that are independent, and how that is
/// shown.
static std::pair<Band, Schedule> findIndependentPrefix(Band band) {
  if (llvm::all_of(band, isIndependent))
    return {band, {}};
  Nest nest(band.front());
  const Schedule proofs[] = {
      {}, {.tested = true}, {.tested = true, .accumulates = true}};
  for (const Schedule &proof : proofs) {
    Independence found =
        findIndependence(nest, band, proof.tested, proof.accumulates);
    size_t count = llvm::find(found.loops, false) - found.loops.begin();
    // Atomics would cost more than threads gain.
    if (proof.accumulates &&
        (count < band.size() ||
         !llvm::all_of(found.accumulations,
                       std::mem_fn(&SharedAccumulation::isReduction))))
      break;
    if (count > 0 && canCombineInLaunch(band, count == band.size()))
      return {Band(ArrayRef(band).take_front(count)), proof};
  }
  return {};
}

/// Whether the nest at `loop` can have the work of two tasks. A single loop
/// inside another seldom has, and would pay for the question each time.
static bool mayBeWorthSharing(scf::ForOp loop, const Machine &machine) {
  if (loop->getParentOfType<LoopLikeOpInterface>() &&
      findOutermost(loop, llvm::IsaPred<LoopLikeOpInterface>).empty() &&
      !Schedule::of(loop->getParentOp()).serial)
    return false;
  IndexAnalysis analysis;
  double work = 0;
  loop.walk([&](Operation *op) {
    double runs = estimateInstructions(op);
    for (Operation *around = op; around != loop;) {
      around = around->getParentOp();
      auto counted = dyn_cast<scf::ForOp>(around);
      if (isa<LoopLikeOpInterface>(around))
        runs *= counted ? std::max<double>(
                              analysis.range(counted.getUpperBound()).max, 0)
                        : INT32_MAX;
    }
    work += runs;
  });
  return work >= 2.0 * machine.taskCycles * estimateOpsPerCycle(loop, machine);
}

static Band scheduleLaunch(scf::ForOp loop, const Machine &machine,
                           bool onlyParallel) {
  Band band = findBand(loop);
  if (onlyParallel || (isParallel(loop) && contains(loop, hasUsersRequest)))
    band.truncate(std::min(band.size(), dimensionsOf(loop).size()));
  while (!band.empty() && !canCombineInLaunch(band, /*isWhole=*/true) &&
         !isParallel(band.back()))
    band.pop_back();
  if (band.empty() || !canCombineInLaunch(band, /*isWhole=*/true) ||
      (!isParallel(loop) &&
       llvm::any_of(loop.getResultTypes(), llvm::IsaPred<VectorType>))) {
    if (isParallel(loop) && wantsRemarks(loop))
      emitTaggedRemark(loop.getLoc(), RemarkTag::Launch)
          << "runs on the calling thread: its results cannot be combined "
             "outside the loop";
    return {};
  }
  band.erase(
      llvm::find_if(band,
                    [](scf::ForOp each) { return Schedule::of(each).serial; }),
      band.end());
  auto [launch, proof] = findIndependentPrefix(band);
  if (launch.empty())
    return {};

  // With inner loops, the order is a choice of what stays in cache.
  Block &body = *launch.back().getBody();
  Band order = launch;
  if (launch.size() > 1 && llvm::none_of(llvm::make_pointer_range(body),
                                         containsOp<LoopLikeOpInterface>)) {
    Nest nest(loop);
    order = orderByDensity(nest, launch).loops;
  }

  int64_t opsPerCycle = estimateOpsPerCycle(loop, machine);
  for (auto [position, dimension] : llvm::enumerate(order)) {
    Schedule schedule = Schedule::of(dimension);
    schedule.launch = true;
    schedule.tested = proof.tested;
    schedule.accumulates = proof.accumulates;
    schedule.order = position;
    // A tile that is already shaped may rely on starting at a multiple of
    // itself.
    schedule.grain = schedule.lanes > 0 ? schedule.lanes * schedule.interleave
                                        : getRequest(dimension).front();
    schedule.opsPerCycle = opsPerCycle;
    schedule.attachTo(dimension);
  }
  if (hasCustomCombiner(launch.back()) && !suitsCustomCombiner(order, body))
    declineRequest(loop, RemarkTag::CarriedDependence,
                   "a combiner has no known identity");
  return launch;
}

/// `isShared` says that `op` runs in a task already. A launch inside it then
/// gets the threads that are idle, which pays only for a packed block: the
/// loops around that may be too short to share.
static void findLaunchesIn(Operation *op, const Machine &machine,
                           bool onlyParallel, bool isShared) {
  for (Operation *inner : findOutermost(op, llvm::IsaPred<scf::ForOp>)) {
    auto loop = cast<scf::ForOp>(inner);
    if (isPlaced(loop))
      continue;
    Schedule schedule = Schedule::of(loop);
    bool isWanted =
        isShared ? loop->getParentOp() == op && Schedule::of(op).serial &&
                       llvm::any_of(findBand(loop),
                                    [](scf::ForOp each) {
                                      return Schedule::of(each).lanes > 0;
                                    })
                 : isParallel(loop) || (!onlyParallel && wantsRemarks(loop) &&
                                        mayBeWorthSharing(loop, machine));
    Band launch = isWanted && !schedule.serial
                      ? scheduleLaunch(loop, machine, onlyParallel)
                      : Band();
    // Whatever lies inside a loop with lanes is part of its register tile.
    if (launch.empty() ? !wantsLanes(loop)
                       : !isShared && llvm::none_of(launch, wantsLanes))
      findLaunchesIn(launch.empty() ? loop : launch.back(), machine,
                     onlyParallel, isShared || !launch.empty());
  }
}

void schedule::chooseTasks(func::FuncOp function, const Machine &machine,
                           bool onlyParallel) {
  findLaunchesIn(function, machine, onlyParallel, /*isShared=*/false);
}
