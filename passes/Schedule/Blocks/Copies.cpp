// Which parallel loops accumulate into private copies.

#include "passes/Schedule/Steps.h"

#include "lib/Analysis/Allocations.h"
#include "lib/Analysis/Band.h"
#include "lib/Analysis/Privatization.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

/// Each copy is work for one thread, or for one work-item.
static constexpr int64_t copiesForThreads = 32, copiesForItems = 1024;
static constexpr int64_t pointsForItem = 16;

/// Whether a launch can keep every shared sum in a value instead.
static bool reducesInValues(Nest &nest) {
  Band band = findBand(nest.getRoot());
  Independence found =
      findIndependence(nest, band, /*mayTest=*/true, /*mayAccumulate=*/true);
  return found.count() == band.size() && !found.accumulations.empty() &&
         llvm::all_of(found.accumulations,
                      std::mem_fn(&SharedAccumulation::isReduction));
}

void schedule::chooseCopies(func::FuncOp function, const Machine &machine) {
  auto endsSearch = [](Operation *op) {
    return isParallel(op) || wantsLanes(op) || isPlaced(op);
  };
  for (Operation *op : findOutermost(function, endsSearch)) {
    bool hasAtomics = containsOp<memref::AtomicRMWOp>(op);
    if (!isParallel(op) || isPlaced(op) || Schedule::of(op).serial ||
        (isIndependent(op) && !hasAtomics) || !allocatesOnlyPrivately(op))
      continue;
    Nest nest(cast<scf::ForOp>(op));
    std::optional<Privatization> found = Privatization::match(nest);
    // A GPU's atomics are fast.
    auto suitsAtomics = [](const auto &entry) {
      return entry.second.isExactAsAtomic;
    };
    if (!found ||
        (machine.isGPU && llvm::all_of(found->targets, suitsAtomics)) ||
        reducesInValues(nest))
      continue;
    editSchedule(op, [&](Schedule &schedule) {
      schedule.copies = machine.isGPU ? copiesForItems : copiesForThreads;
      schedule.grain = machine.isGPU ? pointsForItem
                                     : std::clamp<int64_t>(machine.taskCycles,
                                                           1, maxLanesInNest);
    });
  }
}
