#include "lib/Transforms/Normalize/Normalize.h"

#include "lib/Analysis/MemoryAccess.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Schedule.h"
#include "lib/Transforms/Loops.h"
#include "multiramp/IR/LaunchOps.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace multiramp;

static Value toIndex(OpBuilder &builder, Value value, bool isUnsigned) {
  Type index = builder.getIndexType();
  if (value.getType() == index)
    return value;
  if (isUnsigned)
    return builder.createOrFold<arith::IndexCastUIOp>(value.getLoc(), index,
                                                      value);
  return builder.createOrFold<arith::IndexCastOp>(value.getLoc(), index, value);
}

static Value fromIndex(OpBuilder &builder, Value value, Type type,
                       bool fitsSigned) {
  Location loc = value.getLoc();
  if (type.isIndex())
    return value;
  if (!fitsSigned || type.getIntOrFloatBitWidth() >= 64)
    return arith::IndexCastOp::create(builder, loc, type, value);
  // Only a truncation can carry the promise, which keeps subscripts ramps.
  Value wide =
      arith::IndexCastOp::create(builder, loc, builder.getI64Type(), value);
  return arith::TruncIOp::create(builder, loc, type, wide,
                                 arith::IntegerOverflowFlags::nsw);
}

/// `upper - lower`, if the algebra can give it in a simpler form. A window that
/// slides with the lanes then has one extent for all of them.
static Value findSimpleExtent(OpBuilder &builder, Location loc, Value lower,
                              Value upper) {
  IndexAnalysis analysis;
  Polynomial end = analysis.polynomial(upper);
  Polynomial extent = end - analysis.polynomial(lower);
  bool isOneValue = extent.terms().size() == 1 && extent.constantTerm() == 0 &&
                    extent.terms().front().coefficient == 1;
  if (extent.isValid() && (extent.range().isBounded() || isOneValue) &&
      !analysis.mayWrap(lower) && !analysis.mayWrap(upper))
    return analysis.materialize(builder, loc, extent);
  return nullptr;
}

namespace {
/// The bounds of one induction variable, as `index` values.
struct IterationRange {
  Value lower, upper, step;
  bool isUnsigned = false;

  /// An empty range gives zero or less, however far apart its ends are.
  Value countTrips(OpBuilder &builder, Location loc) const {
    if (!isUnsigned && isZeroInteger(lower) && isOneInteger(step))
      return upper;
    auto atLeast = [&](Value value, int64_t least) {
      Value bound = arith::ConstantIndexOp::create(builder, loc, least);
      return builder.createOrFold<arith::MaxSIOp>(loc, value, bound);
    };
    Value extent =
        isUnsigned ? nullptr : findSimpleExtent(builder, loc, lower, upper);
    if (!extent) {
      Value end = isUnsigned
                      ? builder.createOrFold<arith::MaxUIOp>(loc, upper, lower)
                      : builder.createOrFold<arith::MaxSIOp>(loc, upper, lower);
      extent = builder.createOrFold<arith::SubIOp>(loc, end, lower);
    } else if (!isOneInteger(step)) {
      extent = atLeast(extent, 0);
    }
    // A step of 0 is undefined, but should not trap where the loop did not.
    Value one = arith::ConstantIndexOp::create(builder, loc, 1);
    Value divisor = builder.createOrFold<arith::MaxUIOp>(loc, step, one);
    return builder.createOrFold<arith::CeilDivUIOp>(loc, extent, divisor);
  }

  Value valueAt(OpBuilder &builder, Location loc, Value counter) const {
    Value scaled = builder.createOrFold<arith::MulIOp>(loc, counter, step);
    return builder.createOrFold<arith::AddIOp>(loc, scaled, lower);
  }
};
} // namespace

static void countFromZero(scf::ForOp loop) {
  if (isInNormalForm(loop))
    return;
  Value counter = loop.getInductionVar();
  Type type = counter.getType();
  bool isUnsigned = loop.getUnsignedCmp();
  OpBuilder builder(loop);
  Location loc = loop.getLoc();
  IterationRange range = {toIndex(builder, loop.getLowerBound(), isUnsigned),
                          toIndex(builder, loop.getUpperBound(), isUnsigned),
                          toIndex(builder, loop.getStep(), isUnsigned),
                          isUnsigned};
  loop.setLowerBound(arith::ConstantIndexOp::create(builder, loc, 0));
  loop.setUpperBound(range.countTrips(builder, loc));
  loop.setStep(arith::ConstantIndexOp::create(builder, loc, 1));
  loop.setUnsignedCmp(false);

  SmallVector<OpOperand *> uses =
      llvm::to_vector(llvm::make_pointer_range(counter.getUses()));
  counter.setType(builder.getIndexType());
  builder.setInsertionPointToStart(loop.getBody());
  Value original = fromIndex(builder, range.valueAt(builder, loc, counter),
                             type, !isUnsigned);
  for (OpOperand *use : uses)
    use->set(original);
}

/// Inlines the combiners. A parallel loop asserts that they may be reordered.
static SmallVector<Value>
inlineCombiners(OpBuilder &builder, scf::ReduceOp reduce, ValueRange running) {
  SmallVector<Value> combined;
  for (auto [region, sofar, next] :
       llvm::zip_equal(reduce.getReductions(), running, reduce.getOperands())) {
    Block &body = region.front();
    bool isKnown = llvm::hasNItems(body, 2) && combiningKindOf(&body.front());
    Value contribution = next;
    if (!isKnown && !isa<BaseMemRefType>(next.getType()))
      contribution = ContributionOp::create(builder, reduce.getLoc(),
                                            next.getType(), next);
    IRMapping copies;
    copies.map(region.getArguments(), ValueRange{sofar, contribution});
    for (Operation &op : body.without_terminator()) {
      Operation *copy = builder.clone(op, copies);
      if (isKnown && isa<arith::AddFOp, arith::MulFOp>(op))
        copy->setAttr("fastmath",
                      arith::FastMathFlagsAttr::get(
                          op.getContext(),
                          fastMathOf(copy) | arith::FastMathFlags::reassoc));
    }
    combined.push_back(
        copies.lookupOrDefault(body.getTerminator()->getOperand(0)));
  }
  return combined;
}

/// Gives `loop` the entries of `parallel`'s request and schedule at
/// `dimension`.
static void inheritAttributes(scf::ForOp loop, scf::ParallelOp parallel,
                              unsigned dimension) {
  setParallelDimension(loop, dimension);
  if (Attribute variant = parallel->getAttr(variantAttrName))
    loop->setAttr(variantAttrName, variant);
  if (hasRequest(parallel))
    setRequest(loop, getRequest(parallel)[dimension]);
  if (auto schedules = parallel->getAttrOfType<ArrayAttr>(scheduleAttrName))
    loop->setAttr(scheduleAttrName, schedules[dimension]);
}

static void splitIntoLoops(scf::ParallelOp parallel) {
  IRRewriter rewriter(parallel);
  Location loc = parallel.getLoc();
  Value zero = arith::ConstantIndexOp::create(rewriter, loc, 0);
  Value one = arith::ConstantIndexOp::create(rewriter, loc, 1);
  // All trip counts come first, so that the loops are a band.
  SmallVector<std::pair<IterationRange, Value>> ranges;
  for (auto [lower, upper, step] :
       llvm::zip_equal(parallel.getLowerBound(), parallel.getUpperBound(),
                       parallel.getStep())) {
    IterationRange range = {lower, upper, step};
    ranges.emplace_back(range, range.countTrips(rewriter, loc));
  }

  SmallVector<scf::ForOp> loops;
  SmallVector<Value> variables;
  ValueRange running = parallel.getInitVals();
  for (auto [range, trips] : ranges) {
    auto loop =
        scf::ForOp::create(rewriter, loc, zero, trips, one, running,
                           [](OpBuilder &, Location, Value, ValueRange) {});
    inheritAttributes(loop, parallel, loops.size());
    if (!loops.empty())
      scf::YieldOp::create(rewriter, loc, loop.getResults());
    rewriter.setInsertionPointToStart(loop.getBody());
    running = loop.getRegionIterArgs();
    variables.push_back(range.valueAt(rewriter, loc, loop.getInductionVar()));
    loops.push_back(loop);
  }
  auto reduce = cast<scf::ReduceOp>(parallel.getBody()->getTerminator());
  rewriter.mergeBlocks(parallel.getBody(), loops.back().getBody(), variables);
  rewriter.setInsertionPoint(reduce);
  rewriter.replaceOpWithNewOp<scf::YieldOp>(
      reduce, inlineCombiners(rewriter, reduce, running));
  rewriter.replaceOp(parallel, loops.front());
}

static void switchToBranches(scf::IndexSwitchOp choice) {
  IRRewriter rewriter(choice);
  Location loc = choice.getLoc();
  Region *otherwise = &choice.getDefaultRegion();
  for (auto [value, region] :
       llvm::zip_equal(choice.getCases(), choice.getCaseRegions())) {
    Region rest;
    rest.takeBody(*otherwise);
    rewriter.createBlock(otherwise);
    Value matches = arith::CmpIOp::create(
        rewriter, loc, arith::CmpIPredicate::eq, choice.getArg(),
        arith::ConstantIndexOp::create(rewriter, loc, value));
    auto branch =
        scf::IfOp::create(rewriter, loc, choice.getResultTypes(), matches,
                          /*addThenBlock=*/false, /*addElseBlock=*/false);
    scf::YieldOp::create(rewriter, loc, branch.getResults());
    branch.getThenRegion().takeBody(region);
    branch.getElseRegion().takeBody(rest);
  }
  inlineRegion(choice);
}

LogicalResult multiramp::normalizeControlFlow(Operation *scope) {
  // Inner ops come first, so that none is looked at after it has been moved.
  WalkResult result = scope->walk([](Operation *op) {
    // Inlining may have put one nest inside another.
    if (op->hasAttr(scheduleAttrName) && failed(verifySchedule(op)))
      return WalkResult::interrupt();
    if (auto loop = dyn_cast<scf::ForOp>(op))
      countFromZero(loop);
    else if (auto parallel = dyn_cast<scf::ParallelOp>(op))
      splitIntoLoops(parallel);
    else if (auto choice = dyn_cast<scf::IndexSwitchOp>(op))
      switchToBranches(choice);
    else if (isa<memref::AllocaScopeOp>(op))
      inlineRegion(op);
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}
