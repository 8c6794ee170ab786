#include "passes/PlanLaunches/Launch.h"

#include "lib/Analysis/MemoryAccess.h"
#include "lib/Analysis/Speculation.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Walks.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

static bool isHoistable(Operation *op) {
  return isSafeToSpeculate(op) && op->getNumResults() > 0 &&
         !isa<memref::SubViewOp>(op);
}

void plan::hoistInvariants(Operation *loop) {
  loop->walk([&](Operation *op) {
    if (isHoistable(op) && llvm::all_of(op->getOperands(), [&](Value v) {
          return !isDefinedInside(v, loop);
        }))
      op->moveBefore(loop);
  });
}

void plan::declineRequest(Operation *loop, RemarkTag tag, StringRef why) {
  if (loop->removeAttr(requestAttrName))
    emitTaggedRemark(loop->getLoc(), tag) << "serialized: " << why;
}

LogicalResult plan::verifyCombiners(scf::ParallelOp loop) {
  if (llvm::any_of(loop.getResultTypes(), llvm::IsaPred<BaseMemRefType>))
    return loop.emitOpError("is a launch, and so cannot reduce memrefs");
  Operation *reduce = loop.getBody()->getTerminator();
  llvm::SetVector<Value> used;
  getUsedValuesDefinedAbove(reduce->getRegions(), used);
  if (llvm::all_of(used, [&](Value v) { return !isDefinedInside(v, loop); }))
    return success();
  return reduce->emitError(
      "the combiner of a launch uses a value of one iteration");
}

Launch::Launch(ImplicitLocOpBuilder &b, scf::ParallelOp loop)
    : b(b), combiner(loop), request(getRequest(loop)), body(loop.getBody()) {
  b.setLoc(loop.getLoc());
  for (auto [variable, lower, upper, step] :
       llvm::zip_equal(loop.getInductionVars(), loop.getLowerBound(),
                       loop.getUpperBound(), loop.getStep())) {
    b.setInsertionPoint(loop);
    extents.push_back(tripCount({b, lower}, {b, upper}, {b, step}));

    auto uses = llvm::to_vector(llvm::make_pointer_range(variable.getUses()));
    b.setInsertionPointToStart(body);
    Index scaled = Index(b, variable) * Index(b, step);
    Value original = (scaled + Index(b, lower)).getValue(b);
    for (OpOperand *use : uses)
      use->set(original);
  }
  b.setInsertionPoint(loop);
}

bool Launch::hasInnerLoops() const {
  return llvm::any_of(llvm::make_pointer_range(*body),
                      containsOp<LoopLikeOpInterface>);
}

bool Launch::isWholeTiles(unsigned dimension, int64_t lanes) const {
  const Index &extent = extents[dimension];
  return lanes == 1 ||
         (extent.isConstant() && extent.getConstant() % lanes == 0);
}

Side Launch::sideOfTiles(unsigned dimension, const Index &begin,
                         const Index &end, int64_t lanes) const {
  Side side = {dimension, begin * lanes, end * lanes, lanes};
  if (!isWholeTiles(dimension, lanes))
    side.end = min(*side.end, extents[dimension]);
  return side;
}

SmallVector<Side> Launch::fixPoints(ArrayRef<Side> sides,
                                    IRMapping &mapping) const {
  SmallVector<Side> ranges;
  for (const Side &side : sides) {
    if (side.end)
      ranges.push_back(side);
    else
      mapping.map(body->getArgument(side.dimension), side.begin.getValue(b));
  }
  return ranges;
}

ValueList Launch::emitSerialBox(ArrayRef<Side> sides,
                                ValueRange accumulator) const {
  IRMapping mapping;
  SmallVector<Side> ranges = fixPoints(sides, mapping);
  for (Side &side : ranges)
    side.lanes = 1;
  return emitSerial(ranges, accumulator, mapping);
}

ValueList Launch::emitBox(ArrayRef<Side> sides, ValueRange accumulator) const {
  IRMapping mapping;
  SmallVector<Side> ranges = fixPoints(sides, mapping);
  // An `scf.reduce` cannot tie its values to a valid flag.
  return !ranges.empty() && combiner.hasIdentity()
             ? emitParallel(ranges, accumulator, mapping)
             : emitSerial(ranges, accumulator, mapping);
}

ValueList Launch::emitParallel(ArrayRef<Side> ranges, ValueRange accumulator,
                               IRMapping &mapping) const {
  ValueList lower, upper;
  SmallVector<int64_t> lanes;
  for (const Side &side : ranges) {
    lower.push_back(side.begin.getValue(b));
    upper.push_back(side.end->getValue(b));
    lanes.push_back(side.lanes);
  }
  ValueList steps(ranges.size(), Index(1).getValue(b));
  auto loop = scf::ParallelOp::create(b, lower, upper, steps, accumulator);
  if (hasRequest(body->getParentOp()))
    setRequest(loop, lanes);

  OpBuilder::InsertionGuard guard(b);
  loop.getBody()->clear();
  b.setInsertionPointToEnd(loop.getBody());
  for (auto [side, variable] : llvm::zip_equal(ranges, loop.getInductionVars()))
    mapping.map(body->getArgument(side.dimension), variable);
  for (Operation &op : *body)
    b.clone(op, mapping);
  return loop.getResults();
}

ValueList Launch::emitSerial(ArrayRef<Side> ranges, ValueRange accumulator,
                             IRMapping &mapping) const {
  if (ranges.empty()) {
    for (Operation &op : body->without_terminator())
      b.clone(op, mapping);
    ValueList values;
    for (Value value : body->getTerminator()->getOperands())
      values.push_back(mapping.lookupOrDefault(value));
    return combiner.accumulate(b, accumulator, values);
  }
  const Side &side = ranges.front();
  if (ranges.size() == 1 && side.lanes > 1 && hasRequest(body->getParentOp()))
    return emitRow(side, accumulator, mapping);
  auto turn = [&](const Index &point, ValueRange carried) {
    mapping.map(body->getArgument(side.dimension), point.getValue(b));
    return emitSerial(ranges.drop_front(), carried, mapping);
  };
  return emitFor(b, side.begin, *side.end, 1, accumulator, turn).getResults();
}

/// An `scf.parallel` needs a start value, which the last point gives.
ValueList Launch::emitRow(Side side, ValueRange accumulator,
                          IRMapping &mapping) const {
  side.end = *side.end - 1;
  // A region that is copied twice with one mapping loses its arguments.
  IRMapping atLast = mapping;
  atLast.map(body->getArgument(side.dimension), side.end->getValue(b));
  ValueList next = emitSerial({}, accumulator, atLast);
  ValueList total = emitParallel(side, combiner.valuesOf(next), mapping);
  llvm::copy(total, next.begin());
  return next;
}

/// The turns of an inner loop; a guess if its bounds are not known.
static Index estimateTurns(ImplicitLocOpBuilder &b, LoopLikeOpInterface loop,
                           function_ref<bool(Value)> isKnown) {
  constexpr int64_t guess = 32;
  if (!isa<scf::ForOp, scf::ParallelOp>(loop))
    return guess;
  auto toIndex = [&](OpFoldResult bound) -> std::optional<Index> {
    if (std::optional<int64_t> constant = getConstantIntValue(bound))
      return *constant;
    auto value = cast<Value>(bound);
    if (!isKnown(value))
      return std::nullopt;
    if (!value.getType().isIndex())
      value = arith::IndexCastOp::create(b, b.getIndexType(), value);
    return Index(b, value);
  };
  auto lowers = *loop.getLoopLowerBounds();
  auto uppers = *loop.getLoopUpperBounds();
  auto steps = *loop.getLoopSteps();
  Index turns = 1;
  for (size_t k = 0; k < steps.size(); ++k) {
    std::optional<Index> lower = toIndex(lowers[k]);
    std::optional<Index> upper = toIndex(uppers[k]);
    std::optional<Index> step = toIndex(steps[k]);
    turns = turns *
            (lower && upper && step ? tripCount(*lower, *upper, *step) : guess);
  }
  return turns;
}

static Index estimateCost(ImplicitLocOpBuilder &b, Block &block,
                          function_ref<bool(Value)> isKnown) {
  constexpr int64_t costOfMath = 12;
  // No sum of such costs, or product with a real loop's turns, wraps.
  constexpr int64_t maxCost = int64_t{1} << 24;
  int64_t straight = 0;
  Index nested = 0;
  for (Operation &op : block) {
    straight += isa<math::MathDialect>(op.getDialect()) ? costOfMath : 1;
    Index inside = 0;
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        inside = inside + estimateCost(b, inner, isKnown);
    if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
      inside = clamp(inside * estimateTurns(b, loop, isKnown), 0, maxCost);
    nested = nested + inside;
  }
  return nested + straight;
}

Index Launch::estimateCost(const DenseSet<Value> &unknown) const {
  return ::estimateCost(b, *body, [&](Value bound) {
    return !isDefinedInside(bound, body->getParentOp()) &&
           !unknown.contains(bound);
  });
}
