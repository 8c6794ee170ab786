#include "passes/VectorizeLoops/Prove/Plan.h"

#include "lib/Analysis/Dependence.h"
#include "lib/Analysis/Describe.h"
#include "lib/IR/Loops.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

static void refuseConflict(Plan &plan, LoopPlan &loop,
                           const Conflict &conflict) {
  const MemoryAccess &first = *conflict.first, &second = *conflict.second;
  for (const MemoryAccess *access : {&first, &second})
    if (plan.updates.orderedSums.contains(access->op) &&
        first.address == second.address)
      return loop.refuse(
          RemarkTag::FloatOrder,
          describe(*access) +
              " accumulates floats without fastmath<reassoc>, so it "
              "keeps its order");
  loop.refuse(conflict.isCertain ? RemarkTag::MemoryDependence
                                 : RemarkTag::UndecidableDependence,
              describe(conflict));
}

namespace {
/// Checks that the lanes of a plan preserve each dependence between its
/// accesses.
class DependenceCheck {
public:
  DependenceCheck(Plan &plan, ArrayRef<MemoryAccess> accesses, bool allowsTests)
      : plan(plan), accesses(accesses), allowsTests(allowsTests),
        dependences(plan.subscripts, plan.scope, accesses) {}

  void refuseUnsafeLoops() {
    for (auto &[op, loop] : llvm::reverse(plan.loops)) {
      RuntimeTest needed;
      if (std::optional<Conflict> conflict = findConflict(op, needed)) {
        refuseConflict(plan, loop, *conflict);
        continue;
      }
      loop.isTested |= !needed.empty();
      plan.test.require(needed);
    }
  }

  /// Widens the tile of `op`, unless it or a loop around it would then be
  /// unsafe or need a test that is harder to pass.
  void interleave(Operation *op, int64_t factor) {
    if (factor == 1)
      return;
    LoopPlan &loop = plan.loops[op];
    loop.lanes *= factor;
    RuntimeTest needed;
    bool isSafe = true, isTested = false;
    for (Operation *at = op; isSafe && at != plan.scope;
         at = at->getParentOp()) {
      isSafe = !findConflict(at, needed);
      isTested |= plan.vectorLoop(at) && plan.vectorLoop(at)->isTested;
    }
    if (!isSafe || needed.testsDistances() ||
        (needed.testsOverlap() && !isTested)) {
      loop.lanes /= factor;
      return;
    }
    loop.interleaving = factor;
    plan.test.require(needed);
  }

  void findCollisions() {
    for (const MemoryAccess &access : accesses)
      for (auto &[op, loop] : plan.loops)
        if (access.writes && loop.isVector() && op->isAncestor(access.op) &&
            !isIndependent(op) && !plan.colliding.contains(access.op) &&
            dependences.lanesMayCollide(
                access, cast<scf::ForOp>(op),
                [&](Operation *each) { return groupingOf(each); }))
          plan.colliding.insert(access.op);
  }

private:
  LaneGrouping groupingOf(Operation *op) {
    LoopPlan *loop = plan.vectorLoop(op);
    return loop ? LaneGrouping{loop->lanes, loop->isWhole} : LaneGrouping();
  }

  std::optional<Conflict> findConflict(Operation *op, RuntimeTest &needed) {
    LoopPlan *loop = plan.vectorLoop(op);
    if (!loop || isIndependent(op))
      return std::nullopt;
    return dependences.findReordered(
        cast<scf::ForOp>(op), [&](Operation *each) { return groupingOf(each); },
        allowsTests ? &needed : nullptr);
  }

  Plan &plan;
  ArrayRef<MemoryAccess> accesses;
  bool allowsTests;
  DependenceAnalysis dependences;
};
} // namespace

void vectorize::checkDependences(Plan &plan, ArrayRef<MemoryAccess> accesses,
                                 bool allowsTests) {
  DependenceCheck check(plan, accesses, allowsTests);
  check.refuseUnsafeLoops();
  for (auto &[op, loop] : llvm::reverse(plan.loops))
    if (loop.isVector() && !loop.isWhole && loop.lanes == loop.schedule.lanes)
      check.interleave(op, loop.schedule.interleave);
  check.findCollisions();
}
