// Whether the carried values and the ops of a loop can run as lanes.

#include "passes/VectorizeLoops/Prove/Plan.h"

#include "lib/Analysis/Dependence.h"
#include "lib/Analysis/Describe.h"
#include "lib/Transforms/Normalize/Normalize.h"
#include "lib/Transforms/Reductions.h"
#include "passes/VectorizeLoops/Prepare/Scans.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

static void refuseCarriedValue(scf::ForOp loop, unsigned position,
                               LoopPlan &plan) {
  Location loc = loop.getYieldedValues()[position].getLoc();
  Recurrence::Kind kind = plan.recurrences[position].kind;
  const std::optional<Scan> &scan = plan.recurrences[position].scan;
  if (std::optional<ForwardedStore> forwarded =
          forwardedStoreOf(loop.getInitArgs()[position]))
    plan.refuse(RemarkTag::MemoryDependence,
                describeConflict(describe("load", forwarded->load), "reads",
                                 describe("store", forwarded->store),
                                 "writes"));
  else if (kind == Recurrence::Kind::OrderedReduction ||
           (scan && !scan->reduction.mayReorder))
    plan.refuse(RemarkTag::FloatOrder,
                describe(scan ? "float scan" : "float reduction", loc) +
                    " lacks fastmath<reassoc>, so it keeps its order");
  else
    plan.refuse(
        RemarkTag::CarriedDependence,
        describe("value", loc) +
            (scan ? " is a scan whose terms cannot be computed first"
                  : " is carried to the next iteration, and is no reduction"));
}

/// Whether the buffers that a scan needs apart are, or can be tested to be.
static bool canKeepApart(const Recurrence &recurrence, Operation *scope,
                         bool allowsTests) {
  return !recurrence.scan ||
         llvm::all_of(
             recurrence.scan->apart, [&](std::pair<Value, Value> buffers) {
               return allowsTests &&
                      canTestOverlap(buffers.first, buffers.second, scope);
             });
}

static void planScans(Plan &nest, scf::ForOp loop, LoopPlan &plan) {
  for (auto [recurrence, running] :
       llvm::zip_equal(plan.recurrences, loop.getRegionIterArgs())) {
    if (!recurrence.scan)
      continue;
    for (auto [read, written] : recurrence.scan->apart)
      nest.test.requireApart(read, written);
    plan.isTested |= !recurrence.scan->apart.empty();
    nest.scans[isolateScan(*recurrence.scan, loop, running)] = loop;
  }
}

static void planCarriedValues(Plan &nest, scf::ForOp loop, LoopPlan &plan,
                              bool allowsTests) {
  using Kind = Recurrence::Kind;
  plan.recurrences = matchRecurrences(loop);
  // What could be recomputed has been, unless that took too many ops.
  for (auto [position, recurrence] : llvm::enumerate(plan.recurrences))
    if (!recurrence.allowsLanes || recurrence.kind == Kind::Recomputable ||
        recurrence.kind == Kind::LastValue || recurrence.kind == Kind::Search ||
        (recurrence.kind == Kind::Scan && !recurrence.scan) ||
        !canKeepApart(recurrence, nest.scope, allowsTests))
      return refuseCarriedValue(loop, position, plan);
  planScans(nest, loop, plan);

  for (auto [recurrence, running] :
       llvm::zip_equal(plan.recurrences, loop.getRegionIterArgs())) {
    std::optional<IsolatedReduction> &isolated = plan.reductions.emplace_back();
    if (recurrence.selection) {
      plan.selections.push_back(*recurrence.selection);
    } else if (recurrence.kind == Kind::CustomReduction) {
      llvm::for_each(recurrence.custom->ops, dropValuePromises);
      plan.customReductions.push_back(*recurrence.custom);
    } else if (const std::optional<Reduction> &sum = recurrence.reduction) {
      isolated = {sum->kind, sum->flags,
                  isolateReduction(*sum, running,
                                   *loop.getTiedLoopYieldedValue(running))};
    }
  }
}

static void refuseUnsupportedOps(Plan &plan) {
  plan.updateVariation();
  walkNest(plan.scope, [&](Operation *op) {
    for (LoopPlan *loop : plan.loopsAround(op->getParentOp(),
                                           plan.variation.unsupportedDims(op)))
      loop->refuse(RemarkTag::UnsupportedOp,
                   describe(op->getName().getStringRef(), op->getLoc()) +
                       " has no vector form");
  });
  plan.updateVariation();
}

/// Lanes that carry values of their own must all run the same tiles.
static void refuseRaggedLaneWiseLoops(Plan &plan) {
  for (auto &[op, loop] : plan.loops) {
    if (!loop.isVector() || !loop.isLaneWise() ||
        plan.variation.of(cast<scf::ForOp>(op).getUpperBound()) == 0)
      continue;
    loop.refuse(
        RemarkTag::CarriedDependence,
        "its values are no plain reductions, and its trip count differs "
        "from lane to lane");
    plan.updateVariation();
  }
}

void vectorize::refuseUnsupportedLoops(Plan &plan, bool allowsTests) {
  for (auto &[op, loop] : plan.loops)
    if (loop.isVector())
      planCarriedValues(plan, cast<scf::ForOp>(op), loop, allowsTests);
  refuseUnsupportedOps(plan);
  refuseRaggedLaneWiseLoops(plan);
}
