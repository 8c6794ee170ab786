// Interchanges loops, and proves launches. With the schedules shown,
//
//   for k  {order = 1}                      for j  {launch, mr.parallel = 0}
//     for j  {launch, order = 0}     ->       for k
//       y[j] += A[k, j]                         y[j] += A[k, j]

#include "passes/TransformLoops/Steps.h"

#include "lib/IR/Loops.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Walks.h"
#include "lib/Transforms/Loops.h"
#include "lib/Transforms/Reductions.h"
#include "multiramp/IR/LaunchOps.h"
#include "passes/TransformLoops/Support.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::transform;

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
  for (auto [loop, isFree] : llvm::zip_equal(band, found.loops))
    if (!isFree)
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
      store.getMemref(), store.getIndices())
      ->setDiscardableAttrs(store->getDiscardableAttrDictionary());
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
    if (!hasUsersRequest(loop) || continuesParent(loop))
      continue;
    if (!requestLoc)
      requestLoc = loop.getLoc();
    else if (wantsRemarks(loop))
      emitTaggedRemark(loop.getLoc(), RemarkTag::Vectorized)
          << "vectorized: the loop is a dimension of the launch around it";
  }
  markIndependent(loops);
  if (!requestLoc)
    return;
  for (scf::ForOp loop : loops) {
    loop->setLoc(*requestLoc);
    setRequest(loop, getRequest(loop));
    editSchedule(loop, [](Schedule &schedule) { schedule.chosen = false; });
  }
}

/// Accesses that are too near for threads may still be far enough for lanes,
/// which the vectorizer tests by itself.
static void addFallbackWithLanes(scf::ForOp loop, Value condition) {
  Operation *fallback = addFallback(loop, condition);
  fallback->setAttr(variantAttrName, UnitAttr::get(fallback->getContext()));
  fallback->walk([](scf::ForOp each) {
    Schedule schedule = Schedule::of(each).withoutLaunch();
    schedule.serial = true;
    schedule.attachTo(each);
    if (isParallel(each))
      setUnproved(each);
  });
}

/// Returns the innermost loop of the band, which it may have replaced.
static scf::ForOp applySchedule(Band band) {
  Band order = scheduledOrder(band);
  std::optional<Independence> proof;
  Value condition;
  if (llvm::all_of(band, isIndependent) && isLaunch(order.back())) {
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

  if (condition && proof->test.testsDistances())
    addFallbackWithLanes(band.front(), condition);
  else if (condition)
    addSerialFallback(band.front(), condition);
  joinLaunch(band);
  makePerfect(band);
  permute(band, order);
  if (!isLaunch(band.front())) {
    for (scf::ForOp loop : band) {
      editSchedule(loop, [](Schedule &schedule) { schedule.order = -1; });
      if (isParallel(loop))
        setParallelDimension(
            loop, loop != band.front() && isParallel(loop->getParentOp())
                      ? getParallelDimension(loop->getParentOp()) + 1
                      : 0);
    }
    hoistInvariants(band.front());
  }
  for (const SharedAccumulation &shared : proof->accumulations) {
    if (shared.isReduction)
      band = findPlacedBand(promoteUpdate(shared.found.update, band));
    else
      makeAtomic(shared.found.update);
  }
  return band.back();
}

void transform::placeLoops(Operation *root) {
  for (Operation *op : findOutermost(root, isPlaced)) {
    auto loop = dyn_cast<scf::ForOp>(op);
    Band band = loop ? findPlacedBand(loop) : Band();
    placeLoops(band.empty() ? op : applySchedule(band));
  }
}
