// Sorts parallel loops by what it takes to run their iterations side by side:
//
//   y[i] = x[i], on noalias arrays     nothing; the loop stays as it is
//   y[i + 1] = x[i]                    a test of overlap; it is unproved
//   bins[key[i]] += w[i]               reordering; unproved, and gains reassoc
//   y[i + 1] = y[i]                    it cannot be done; unproved, with a
//   remark

#include "multiramp/Passes/ProveParallel.h"

#include "lib/Analysis/Describe.h"
#include "lib/Analysis/Nest.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Remarks.h"
#include "lib/Transforms/Loops.h"
#include "multiramp/IR/Dialect.h"
#include "passes/ProveParallel/ScalarModel.h"

namespace multiramp {
#define GEN_PASS_DEF_PROVEPARALLELPASS
#include "multiramp/Passes/ProveParallel.h.inc"
} // namespace multiramp

using namespace mlir;
using namespace multiramp;

static void reportInOrder(scf::ForOp loop, bool isCertain, StringRef why) {
  if (wantsRemarks(loop))
    emitTaggedRemark(loop.getLoc(), isCertain ? RemarkTag::MemoryDependence
                                              : RemarkTag::Launch)
        << "the parallel loop runs in order: " << why;
}

static void allowReordering(const Reduction &reduction) {
  for (Operation *combiner : reduction.combiners)
    if (isa<arith::ArithFastMathInterface>(combiner))
      combiner->setAttr("fastmath", arith::FastMathFlagsAttr::get(
                                        combiner->getContext(),
                                        fastMathOf(combiner) |
                                            arith::FastMathFlags::reassoc));
}

static void proveScalarLoop(scf::ForOp loop) {
  Nest nest(loop);
  // Only the accumulations that iterations share may lose their order, so they
  // are let commute one conflict at a time.
  SetVector<const NestUpdate *> shared;
  while (true) {
    SmallVector<MemoryAccess, 0> accesses =
        shared.empty()
            ? SmallVector<MemoryAccess, 0>(nest.getAccesses())
            : nest.getCommutingAccesses([&](const NestUpdate &update) {
                return shared.contains(&update);
              });
    RuntimeTest test;
    std::optional<Conflict> conflict =
        nest.analyze(accesses).findCarried(loop, loop, &test);
    if (conflict || !test.empty() || !shared.empty())
      setUnproved(loop);
    if (!conflict)
      break;
    size_t before = shared.size();
    for (const MemoryAccess *access : {conflict->first, conflict->second})
      if (const NestUpdate *update = nest.updateOf(access->op);
          update && update->reduction)
        shared.insert(update);
    if (shared.size() == before)
      return reportInOrder(loop, conflict->isCertain, describe(*conflict));
  }
  for (const NestUpdate *update : shared)
    allowReordering(*update->reduction);
}

/// No later pass analyses vector accesses or copies, so the loop is versioned
/// here if it needs a test.
static void proveThroughModel(scf::ForOp loop) {
  scf::ForOp model = createScalarModel(loop);
  Nest nest(model);
  RuntimeTest test;
  bool isOpaque = containsOtherEffects(model);
  std::optional<Conflict> conflict =
      isOpaque
          ? std::nullopt
          : nest.analyze(nest.getAccesses()).findCarried(model, model, &test);
  if (conflict)
    reportInOrder(loop, /*isCertain=*/false, describe(*conflict));
  // A branch between two dimensions would take the parallel loop apart.
  if (isOpaque || conflict || (!test.empty() && continuesParent(loop))) {
    setUnproved(loop);
  } else if (!test.empty()) {
    OpBuilder builder(loop);
    addSerialFallback(
        loop, test.materialize(builder, loop.getLoc(), nest.getAnalysis()));
  }
  model.erase();
}

namespace {
struct ProveParallel : multiramp::impl::ProveParallelPassBase<ProveParallel> {
  void runOnOperation() override {
    SmallVector<scf::ForOp> loops;
    getOperation()->walk<WalkOrder::PreOrder>([&](scf::ForOp loop) {
      if (isIndependent(loop))
        loops.push_back(loop);
    });
    for (scf::ForOp loop : loops)
      (containsOtherEffects(loop) ? proveThroughModel : proveScalarLoop)(loop);
  }
};
} // namespace
