// Fusing, reordering and packing all need to know that arguments do not
// overlap. One test at the start of the function gives that to all its nests,
// at the price of a second copy of them.

#include "passes/Schedule/Steps.h"

#include "lib/Analysis/Stage.h"
#include "lib/IR/Schedule.h"
#include "passes/Schedule/Launches/LoopOrder.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

/// Whether `stage` has borders, reuses data, or walks it in an order that is
/// not the best.
static bool gainsAlone(const Stage &stage, const Machine &machine) {
  if (machine.isGPU)
    return false;
  if (llvm::any_of(stage.band, gainsFromPeeling))
    return true;
  scf::ForOp root = stage.getRoot();
  int64_t depth = 0;
  root.walk([&](scf::ForOp loop) {
    int64_t around = 0;
    for (Operation *op = loop; op != root->getParentOp();
         op = op->getParentOp())
      around += isa<scf::ForOp>(op);
    depth = std::max(depth, around);
  });
  if (depth < 2 || (depth > 2 && stage.hasLoopsInside(stage.band.size())))
    return depth > 2;
  Nest nest(root);
  DensityOrder order = orderByDensity(nest, stage.band);
  return order.loops != stage.band || !order.isUnanimous ||
         llvm::any_of(nest.getAccesses(), [&](const MemoryAccess &access) {
           return access.writes &&
                  llvm::any_of(ArrayRef(stage.band).drop_back(depth == 2),
                               [&](scf::ForOp loop) {
                                 return !nest.strideOf(access, loop).moves();
                               });
         });
}

static bool passesDataOn(const Stage &first, const Stage &second) {
  return llvm::any_of(second.accesses, [&](const MemoryAccess &access) {
    return first.writes(access.address.buffer);
  });
}

void schedule::chooseOverlapTest(func::FuncOp function,
                                 const Machine &machine) {
  if (function.isExternal() || findPairsThatMayOverlap(function).empty())
    return;
  IndexAnalysis analysis;
  scf::ForOp gaining;
  function.walk<WalkOrder::PreOrder>([&](Block *block) {
    for (const Stages &run : findStageRuns(*block, analysis))
      for (auto [position, stage] : llvm::enumerate(run))
        if ((position > 0 && passesDataOn(run[position - 1], stage)) ||
            gainsAlone(stage, machine)) {
          gaining = stage.getRoot();
          return WalkResult::interrupt();
        }
    return WalkResult::advance();
  });
  if (gaining)
    editSchedule(gaining, [](Schedule &schedule) { schedule.distinct = true; });
}
