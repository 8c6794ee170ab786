// Which neighbouring nests run as one, point by point.

#include "passes/Schedule/Steps.h"

#include "lib/Analysis/Blocking.h"
#include "lib/Analysis/Cost.h"
#include "lib/Analysis/Sharing.h"
#include "lib/Analysis/Stage.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

/// A longer body gains no more from sharing its loop, and runs out of
/// registers.
static constexpr int64_t maxInstructions = 256;

static int64_t countInstructions(const Stage &stage) {
  int64_t total = 0;
  stage.getRoot().walk(
      [&](Operation *op) { total += estimateInstructions(op); });
  return total;
}

/// `depthOf` says how many loops of a stage to merge with those of the stage
/// before, or 0. Its first argument has those that will be one nest by then.
static void
chooseMerges(func::FuncOp function,
             function_ref<size_t(ArrayRef<Stage>, const Stage &)> depthOf) {
  IndexAnalysis analysis;
  function.walk<WalkOrder::PreOrder>([&](Block *block) {
    for (const Stages &run : findStageRuns(*block, analysis)) {
      size_t first = 0;
      for (size_t next = 1; next < run.size(); ++next) {
        ArrayRef<Stage> merged = ArrayRef(run).slice(first, next - first);
        size_t depth = depthOf(merged, run[next]);
        bool merges = depth > 0 && !contains(run[next].getRoot(), wantsLanes) &&
                      llvm::all_of(merged, [&](const Stage &stage) {
                        return !contains(stage.getRoot(), wantsLanes) &&
                               canMerge(analysis, stage, run[next], depth);
                      });
        if (merges)
          editSchedule(run[next].getRoot(),
                       [&](Schedule &schedule) { schedule.merged = depth; });
        else
          first = next;
      }
    }
  });
}

static bool isFlat(const Stage &stage) {
  return !stage.hasLoopsInside(stage.band.size());
}

void schedule::chooseFills(func::FuncOp function, const Machine &) {
  chooseMerges(
      function, [](ArrayRef<Stage> merged, const Stage &next) -> size_t {
        const Stage &fill = merged.back();
        bool updates =
            llvm::any_of(next.accesses, [&](const MemoryAccess &access) {
              return access.writes && fill.writes(access.address.buffer);
            });
        size_t depth = fill.band.size();
        return updates && merged.size() == 1 && isFlat(fill) &&
                       depth <= next.band.size() && next.hasLoopsInside(depth)
                   ? depth
                   : 0;
      });
}

/// Whether `stage` has only plain loops along a dense row inside its first
/// `depth` loops, which a team of work-items can share.
static bool isRowWork(const Stage &stage, size_t depth) {
  constexpr int64_t leastRows = 16;
  Nest nest(stage.getRoot());
  Interval rows = Interval::exactly(1);
  for (const NestLoop &loop : nest.getLoops().take_front(depth))
    rows = rows * loop.trips.intersect({0, INT64_MAX});
  return rows.max >= leastRows &&
         llvm::all_of(nest.getLoops().drop_front(depth), [&](NestLoop &loop) {
           return loop.op->getParentOp() == stage.band[depth - 1] &&
                  llvm::any_of(nest.getAccesses(),
                               [&](const MemoryAccess &access) {
                                 return nest.strideOf(access, loop.op).isNear();
                               }) &&
                  Sharing::prove(nest, loop.op);
         });
}

void schedule::chooseMerging(func::FuncOp function, const Machine &machine) {
  chooseMerges(
      function, [&](ArrayRef<Stage> merged, const Stage &next) -> size_t {
        size_t depth = next.band.size();
        int64_t instructions = countInstructions(next);
        for (const Stage &stage : merged) {
          depth = std::min(depth, stage.band.size());
          instructions += countInstructions(stage);
        }
        int64_t reducing = next.hasLoopsInside(depth);
        bool isBandCut = next.band.size() > depth, shares = false;
        for (const Stage &stage : merged) {
          reducing += stage.hasLoopsInside(depth);
          isBandCut |= stage.band.size() > depth;
          shares |=
              llvm::any_of(next.accesses, [&](const MemoryAccess &access) {
                return stage.touches(access.address.buffer);
              });
        }
        // Loops that are left inside must be reductions, or the band would end
        // too early for lanes and grids. Rows are fused by tiles instead.
        auto storesInside = [&](const Stage &stage) {
          return stage.band.size() > depth &&
                 llvm::any_of(stage.accesses, [&](const MemoryAccess &access) {
                   return access.writes &&
                          llvm::any_of(ArrayRef(stage.band).drop_front(depth),
                                       [&](scf::ForOp loop) {
                                         return dependsOnCounter(access, loop);
                                       });
                 });
        };
        // On a GPU, a team runs all the loops of one row.
        auto reducesRows = [&](const Stage &stage) {
          return stage.band.size() == depth && stage.hasLoopsInside(depth);
        };
        auto suitsTeam = [&](const Stage &stage) {
          return isRowWork(stage, depth);
        };
        if (isBandCut &&
            (storesInside(next) || llvm::any_of(merged, storesInside)) &&
            !(machine.isGPU && shares && suitsTeam(next) &&
              llvm::all_of(merged, suitsTeam) &&
              (reducesRows(next) || llvm::any_of(merged, reducesRows))))
          return 0;
        // On a GPU, every merge saves a dispatch.
        return (shares || machine.isGPU) && (reducing <= 1 || machine.isGPU) &&
                       instructions <= maxInstructions
                   ? depth
                   : 0;
      });
}
