// Whether the carried values and the ops of a loop can run as lanes.

#include "passes/VectorizeLoops/Prove/Plan.h"

#include "lib/Transforms/Normalize/Normalize.h"
#include "lib/Transforms/Reductions.h"
#include "passes/VectorizeLoops/Prove/Describe.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

static void refuseCarriedValue(scf::ForOp loop, unsigned position,
                               LoopPlan &plan) {
  Location loc = loop.getYieldedValues()[position].getLoc();
  Recurrence::Kind kind = plan.recurrences[position].kind;
  if (std::optional<ForwardedStore> forwarded =
          forwardedStoreOf(loop.getInitArgs()[position]))
    plan.refuse(RemarkTag::MemoryDependence,
                describeConflict(describe("load", forwarded->load), "reads",
                                 describe("store", forwarded->store),
                                 "writes"));
  else if (kind == Recurrence::Kind::OrderedReduction)
    plan.refuse(RemarkTag::FloatOrder,
                describe("float reduction", loc) +
                    " lacks fastmath<reassoc>, so it keeps its order");
  else
    plan.refuse(RemarkTag::CarriedDependence,
                describe("value", loc) +
                    " is carried to the next iteration, and is no reduction" +
                    (kind == Recurrence::Kind::Scan ? " but a scan" : ""));
}

static void planCarriedValues(scf::ForOp loop, LoopPlan &plan) {
  using Kind = Recurrence::Kind;
  plan.recurrences = matchRecurrences(loop);
  // What could be recomputed has been, unless that took too many ops.
  for (auto [position, recurrence] : llvm::enumerate(plan.recurrences))
    if (!recurrence.allowsLanes || recurrence.kind == Kind::Recomputable ||
        recurrence.kind == Kind::LastValue)
      return refuseCarriedValue(loop, position, plan);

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

void vectorize::refuseUnsupportedLoops(Plan &plan) {
  for (auto &[op, loop] : plan.loops)
    if (loop.isVector())
      planCarriedValues(cast<scf::ForOp>(op), loop);
  refuseUnsupportedOps(plan);
  refuseRaggedLaneWiseLoops(plan);
}
