// Applies the part of a schedule that moves loops. With the schedules shown,
//
//   for k  {order = 1}                      for j  {launch, mr.parallel = 0}
//     for j  {launch, order = 0}     ->       for k
//       y[j] += A[k, j]                         y[j] += A[k, j]

#include "multiramp/Passes/TransformLoops.h"

#include "lib/IR/Loops.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"
#include "lib/Transforms/ControlFlow.h"
#include "lib/Transforms/Loops.h"
#include "lib/Transforms/Reductions.h"
#include "multiramp/IR/Dialect.h"

namespace multiramp {
#define GEN_PASS_DEF_TRANSFORMLOOPSPASS
#include "multiramp/Passes/TransformLoops.h.inc"
} // namespace multiramp

using namespace mlir;
using namespace multiramp;

/// What makes `order` a legal order of `band`, and its launch parallel.
static std::optional<Independence> prove(Nest &nest, const Band &band,
                                         const Band &order) {
  Schedule first = Schedule::of(order.front());
  bool isWhole = isLaunch(order.back());
  if (!canCombineInLaunch(band, isWhole))
    return std::nullopt;
  Independence found =
      findIndependence(nest, band, first.tested, first.accumulates && isWhole);
  Band dependent;
  for (auto [loop, isIndependent] : llvm::zip_equal(band, found.loops))
    if (!isIndependent)
      dependent.push_back(loop);
  auto isDependent = [&](scf::ForOp loop) {
    return llvm::is_contained(dependent, loop);
  };
  if (llvm::any_of(dependent, isLaunch) ||
      (!llvm::equal(dependent, llvm::make_filter_range(order, isDependent)) &&
       !isLegalOrder(nest, band, order)))
    return std::nullopt;
  // The user asserted independence only for the place that a loop had.
  for (scf::ForOp loop : dependent)
    if (band != order)
      loop->removeAttr(parallelAttrName);
  return found;
}

static void addSerialFallback(scf::ForOp loop, Value condition) {
  addFallback(loop, condition)->walk([](Operation *op) {
    op->removeAttr(requestAttrName);
    op->removeAttr(scheduleAttrName);
  });
}

static void makeAtomic(Update update) {
  memref::StoreOp store = update.store;
  Reduction reduction = *update.matchReduction();
  Operation *combiner =
      isolateReduction(reduction, update.load, store.getValueMutable());
  Value contribution = combiner->getOperand(1);
  OpBuilder builder(store);
  memref::AtomicRMWOp::create(
      builder, store.getLoc(),
      atomicKindOf(reduction.kind, contribution.getType()), contribution,
      store.getMemref(), store.getIndices());
  store.erase();
  combiner->erase();
  update.load.erase();
}

/// The loops of a launch become the dimensions of one parallel loop, with one
/// request. That takes the place of the first, and the others end here.
static void joinLaunch(const Band &band) {
  Band loops(llvm::make_filter_range(band, isLaunch));
  std::optional<Location> requestLoc;
  for (scf::ForOp loop : loops) {
    if (!hasRequest(loop) || continuesParent(loop))
      continue;
    if (requestLoc)
      emitTaggedRemark(loop.getLoc(), RemarkTag::Vectorized)
          << "vectorized: the loop is a dimension of the launch around it";
    else
      requestLoc = loop.getLoc();
  }
  for (auto [dimension, loop] : llvm::enumerate(loops)) {
    setParallelDimension(loop, dimension);
    loop->setLoc(requestLoc.value_or(loops.front().getLoc()));
    if (requestLoc)
      setRequest(loop, getRequest(loop));
  }
}

static void permute(const Band &band, const Band &order) {
  // An interchange moves the loops, and leaves the ops of `band` in place.
  Band current = band;
  for (auto [k, wanted] : llvm::enumerate(order)) {
    size_t from = llvm::find(current, wanted) - current.begin();
    interchange(band[k], band[from]);
    std::swap(current[k], current[from]);
  }
}

/// Returns the innermost loop of the band, which it may have replaced.
static scf::ForOp applySchedule(Band band) {
  Band order = scheduledOrder(band);
  std::optional<Independence> proof;
  Value condition;
  if (llvm::all_of(band, isParallel) && isLaunch(order.back())) {
    if (canCombineInLaunch(band, /*isWhole=*/true))
      proof.emplace();
  } else {
    Nest nest(band.front());
    proof = prove(nest, band, order);
    if (OpBuilder builder(band.front()); proof && !proof->test.empty())
      condition = proof->test.materialize(builder, band.front().getLoc(),
                                          nest.getAnalysis());
  }
  if (!proof) {
    for (scf::ForOp loop : band)
      Schedule::of(loop).withoutLaunch().attachTo(loop);
    return band.back();
  }

  if (condition)
    addSerialFallback(band.front(), condition);
  joinLaunch(band);
  makePerfect(band);
  permute(band, order);
  for (const SharedAccumulation &shared : proof->accumulations) {
    if (shared.isReduction)
      band = findPlacedBand(promoteUpdate(shared.found.update, band));
    else
      makeAtomic(shared.found.update);
  }
  return band.back();
}

static void applySchedules(Operation *root) {
  for (Operation *op : findOutermost(root, isPlaced)) {
    auto loop = dyn_cast<scf::ForOp>(op);
    Band band = loop ? findPlacedBand(loop) : Band();
    applySchedules(band.empty() ? op : applySchedule(band));
  }
}

namespace {
struct TransformLoops
    : multiramp::impl::TransformLoopsPassBase<TransformLoops> {
  void runOnOperation() override { applySchedules(getOperation()); }
};
} // namespace
