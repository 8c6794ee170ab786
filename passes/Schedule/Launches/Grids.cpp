// On a GPU, whatever is in no launch runs as one work-item. So a launch takes
// in every loop of its band that is independent, whether the user said so or
// not.

#include "passes/Schedule/Steps.h"

#include "lib/Analysis/Allocations.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Walks.h"
#include "multiramp/IR/LaunchOps.h"
#include "passes/Schedule/Launches/WorkItems.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

/// Whether the nest at `loop` has too few points to pay for a dispatch.
static bool isShort(scf::ForOp loop) {
  constexpr uint64_t leastPoints = 256;
  uint64_t points = 1;
  loop->walk([&](LoopLikeOpInterface nested) {
    std::optional<APInt> trips = nested.getStaticTripCount();
    points = std::min(
        leastPoints,
        points * (trips ? trips->getLimitedValue(leastPoints) : leastPoints));
  });
  return points < leastPoints;
}

/// Inside a serial loop, a launch costs a dispatch in every iteration, and so
/// does each run of accesses beside it.
static bool paysAsLaunch(scf::ForOp loop) {
  if (!loop->getParentOfType<LoopLikeOpInterface>())
    return true;
  bool isAmidAccesses = llvm::any_of(*loop->getBlock(), [](Operation &op) {
    return AccessOperands::of(&op).has_value();
  });
  return !isShort(loop) && (hasRequest(loop) || !isAmidAccesses);
}

/// Whether `op` is or holds something that the host would have to start.
static bool containsHostWork(Operation *op) {
  return contains(op, [](Operation *nested) {
    return isIndependent(nested) || isLaunch(nested) ||
           isa<gpu::LaunchFuncOp>(nested);
  });
}

/// A parallel loop joins a launch only where it stands, and with all of its
/// dimensions, so that its request stays one.
static Band pickIndependent(const Band &band, const Independence &found) {
  Band picked;
  for (auto [k, loop] : llvm::enumerate(band)) {
    size_t end = k + (isParallel(loop) ? dimensionsOf(loop).size() : 1);
    if (isIndependent(band.front()) && isParallel(loop) &&
        (picked.size() < k || end > band.size()))
      break;
    if (found.loops[k])
      picked.push_back(loop);
  }
  return picked;
}

/// Tries the cheaper kinds of proof first. False if `loop` starts no launch.
static bool tryLaunch(scf::ForOp loop, bool mayVersion) {
  Band band = findBand(loop);
  if (llvm::any_of(loop.getResultTypes(), llvm::IsaPred<VectorType>))
    return false;
  // An inner loop may reduce in a way that the outer ones cannot share.
  while (!band.empty() && !canCombineInLaunch(band, /*isWhole=*/true))
    band.pop_back();
  if (band.empty())
    return false;

  Nest nest(loop);
  const Schedule proofs[] = {
      {}, {.tested = true}, {.tested = true, .accumulates = true}};
  for (const Schedule &proof :
       ArrayRef(proofs).take_front(mayVersion ? 3 : 1)) {
    Band independent = pickIndependent(
        band, findIndependence(nest, band, proof.tested, proof.accumulates));
    bool isWhole = independent.size() == band.size();
    if (independent.empty() || (proof.accumulates && !isWhole) ||
        !canCombineInLaunch(band, isWhole))
      continue;
    scheduleGrid(nest, band, independent, proof);
    return true;
  }
  return false;
}

static bool tryParallelLoop(scf::ForOp loop) {
  if (fitsInKernel(loop))
    return tryLaunch(
        loop, /*mayVersion=*/!llvm::all_of(dimensionsOf(loop), isIndependent));
  if (continuesParent(loop))
    return false;
  constexpr StringLiteral why =
      "the loop runs on the host, since it launches kernels or allocates "
      "buffers of varying sizes";
  emitTaggedRemark(loop.getLoc(), RemarkTag::Launch) << why;
  declineRequest(loop, RemarkTag::UnsupportedOp, why);
  return false;
}

static bool trySerialLoop(scf::ForOp loop) {
  bool hasHostWork = containsHostWork(loop);
  bool isCandidate =
      (hasRequest(loop) || (!hasHostWork && !isMemoryEffectFree(loop))) &&
      paysAsLaunch(loop) && fitsInKernel(loop);
  // The fallback of a run-time test has to be fit for one work-item.
  return isCandidate && tryLaunch(loop, !isShort(loop) && !hasHostWork &&
                                            allocatesOnlyPrivately(loop));
}

static void findLaunchesIn(Operation *op) {
  for (Operation *inner : findOutermost(op, llvm::IsaPred<scf::ForOp>)) {
    auto loop = cast<scf::ForOp>(inner);
    if (!isPlaced(loop) && !Schedule::of(loop).serial &&
        !(isParallel(loop) ? tryParallelLoop(loop) : trySerialLoop(loop)))
      findLaunchesIn(loop);
  }
}

void schedule::chooseGrids(func::FuncOp function, const Machine &machine) {
  lowerRequests(function, machine);
  findLaunchesIn(function);
}
