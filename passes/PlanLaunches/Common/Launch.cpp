#include "passes/PlanLaunches/Common/Launch.h"

#include "lib/Analysis/Cost.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"
#include "lib/Transforms/Loops.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

Band plan::findLaunchAt(scf::ForOp loop) {
  Band band = findBand(loop);
  band.erase(llvm::find_if_not(band,
                               [](Operation *op) {
                                 return isLaunch(op) && isIndependent(op);
                               }),
             band.end());
  return !band.empty() && canCombineInLaunch(band, /*isWhole=*/true) ? band
                                                                     : Band();
}

Launch::Launch(ImplicitLocOpBuilder &b, const Band &loops)
    : b(b), loops(loops), combiner(loops.back()) {
  makePerfect(loops);
  b.setLoc(getOutermost().getLoc());
  b.setInsertionPoint(getOutermost());
  for (scf::ForOp loop : loops) {
    extents.push_back(max(Index(b, loop.getUpperBound()), 0));
    grains.push_back(Schedule::of(loop).grain);
  }
}

bool Launch::hasInnerLoops() const {
  return llvm::any_of(llvm::make_pointer_range(*getInnermost().getBody()),
                      containsOp<LoopLikeOpInterface>);
}

void Launch::checkPointCount() const {
  Index room = int64_t{1} << 62;
  for (const Index &extent : extents)
    room = room / max(extent, 1);
  Value fits = compare(b, arith::CmpIPredicate::ne, room, 0);
  for (const Index &extent : extents)
    fits = b.createOrFold<arith::OrIOp>(
        fits, compare(b, arith::CmpIPredicate::eq, extent, 0));
  if (getRank() > 1 && getConstantIntValue(fits).value_or(0) == 0)
    CheckOp::create(b, fits, "a launch has more than 2^62 points",
                    ValueRange());
}

bool Launch::isWholeGrains(unsigned dimension, int64_t grain) const {
  const Index &extent = extents[dimension];
  return grain == 1 ||
         (extent.isConstant() && extent.getConstant() % grain == 0);
}

BoxSide Launch::sideOfGrains(unsigned dimension, const Index &begin,
                             const Index &end, int64_t grain) const {
  BoxSide side = {dimension, begin * grain, end * grain, grain};
  if (!isWholeGrains(dimension, grain))
    side.end = min(*side.end, extents[dimension]);
  return side;
}

Value Launch::counterOf(const BoxSide &side) const {
  return scf::ForOp(loops[side.dimension]).getInductionVar();
}

SmallVector<BoxSide> Launch::fixPoints(ArrayRef<BoxSide> sides,
                                       IRMapping &mapping) const {
  SmallVector<BoxSide> ranges;
  for (const BoxSide &side : sides) {
    if (side.end)
      ranges.push_back(side);
    else
      mapping.map(counterOf(side), side.begin.getValue(b));
  }
  return ranges;
}

ValueList Launch::emitBox(ArrayRef<BoxSide> sides, ValueRange accumulator,
                          bool keepsLanes) const {
  IRMapping mapping;
  SmallVector<BoxSide> ranges = fixPoints(sides, mapping);
  return combiner.hasIdentity()
             ? emitLoops(ranges, accumulator, mapping, keepsLanes)
             : emitWithoutIdentity(ranges, accumulator, mapping, keepsLanes);
}

ValueList Launch::emitLoops(ArrayRef<BoxSide> ranges, ValueRange running,
                            IRMapping mapping, bool keepsLanes,
                            int64_t depth) const {
  if (ranges.empty()) {
    scf::ForOp innermost = getInnermost();
    mapping.map(innermost.getRegionIterArgs(), running);
    for (Operation &op : innermost.getBody()->without_terminator())
      b.clone(op, mapping);
    return llvm::map_to_vector(innermost.getYieldedValues(), [&](Value next) {
      return mapping.lookupOrDefault(next);
    });
  }
  const BoxSide &side = ranges.front();
  scf::ForOp loop = emitFor(b, side.begin, *side.end, 1, running,
                            [&](const Index &point, ValueRange carried) {
                              mapping.map(counterOf(side), point.getValue(b));
                              return emitLoops(ranges.drop_front(), carried,
                                               mapping, keepsLanes, depth + 1);
                            });
  if (Operation *original = loops[side.dimension]; keepsLanes) {
    setParallelDimension(loop, depth);
    Schedule::of(original).withoutLaunch().attachTo(loop);
    if (hasRequest(original))
      setRequest(loop, getRequest(original));
    if (original->hasAttr(variantAttrName))
      loop->setAttr(variantAttrName, b.getUnitAttr());
  }
  return loop.getResults();
}

ValueList Launch::emitWithoutIdentity(ArrayRef<BoxSide> ranges,
                                      ValueRange accumulator, IRMapping mapping,
                                      bool keepsLanes) const {
  if (ranges.empty())
    return combiner.accumulate(b, accumulator,
                               combiner.emitContributions(b, mapping));
  BoxSide side = ranges.front();
  auto emitAt = [&](const Index &point, ValueRange carried) {
    mapping.map(counterOf(side), point.getValue(b));
    return emitWithoutIdentity(ranges.drop_front(), carried, mapping,
                               keepsLanes);
  };
  if (ranges.size() > 1 || !keepsLanes || !wantsLanes(loops[side.dimension]))
    return emitFor(b, side.begin, *side.end, 1, accumulator, emitAt)
        .getResults();

  // Lanes cannot carry the valid flag, so the last point is peeled off to give
  // them a start value.
  side.end = *side.end - 1;
  ValueList next = emitAt(*side.end, accumulator);
  llvm::copy(emitLoops(side, combiner.valuesOf(next), mapping, keepsLanes),
             next.begin());
  return next;
}

static Index estimateTrips(ImplicitLocOpBuilder &b, Operation *op,
                           function_ref<bool(Value)> isKnown) {
  constexpr int64_t guess = 32;
  auto loop = dyn_cast<scf::ForOp>(op);
  if (!loop || !isInNormalForm(loop))
    return guess;
  // A loop over one tile or block runs at most its size.
  SmallVector<Value> bounds = {loop.getUpperBound()};
  if (auto least = loop.getUpperBound().getDefiningOp<arith::MinSIOp>())
    llvm::append_range(bounds, least->getOperands());
  for (Value bound : bounds)
    if (Index trips(b, bound); trips.isConstant() || isKnown(bound))
      return max(trips, 0);
  return guess;
}

static Index estimateCost(ImplicitLocOpBuilder &b, Block &block,
                          function_ref<bool(Value)> isKnown) {
  // The cap is low enough that neither a sum of costs nor a product with a
  // realistic trip count overflows.
  constexpr int64_t maxCost = int64_t{1} << 24;
  int64_t straight = 0;
  Index nested = 0;
  for (Operation &op : block) {
    straight += estimateInstructions(&op);
    Index inside = 0;
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        inside = inside + estimateCost(b, inner, isKnown);
    if (isa<LoopLikeOpInterface>(op))
      inside = clamp(inside * estimateTrips(b, &op, isKnown), 0, maxCost);
    nested = nested + inside;
  }
  return nested + straight;
}

Index Launch::estimateCost(const DenseSet<Value> &unknown) const {
  // Each point also advances the induction variable, and tests it.
  constexpr int64_t loopControl = 2;
  auto isKnown = [&](Value bound) {
    return !isDefinedInside(bound, getOutermost()) && !unknown.contains(bound);
  };
  return ::estimateCost(b, *getInnermost().getBody(), isKnown) + loopControl;
}
