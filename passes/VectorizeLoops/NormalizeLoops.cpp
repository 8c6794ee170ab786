#include "passes/VectorizeLoops/Normalize.h"

#include "lib/Analysis/MemoryAccess.h"
#include "lib/IR/Requests.h"
#include "passes/VectorizeLoops/LaneWise.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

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

/// `upper - lower`. An empty range gives zero or less, however far apart its
/// ends are.
static Value extentOf(OpBuilder &builder, Location loc, Value lower,
                      Value upper, bool isUnsigned) {
  if (isUnsigned)
    return builder.createOrFold<arith::SubIOp>(
        loc, builder.createOrFold<arith::MaxUIOp>(loc, upper, lower), lower);
  // A window that slides with the lanes has one extent for all of them.
  IndexAnalysis analysis;
  Polynomial extent = analysis.polynomial(upper) - analysis.polynomial(lower);
  bool isOneValue = extent.terms().size() == 1 && extent.constantTerm() == 0 &&
                    extent.terms().front().coefficient == 1;
  if (extent.isValid() && (extent.range().isBounded() || isOneValue) &&
      !analysis.mayWrap(lower) && !analysis.mayWrap(upper))
    return analysis.materialize(builder, loc, extent);
  return builder.createOrFold<arith::SubIOp>(
      loc, builder.createOrFold<arith::MaxSIOp>(loc, upper, lower), lower);
}

static void countFromZero(scf::ForOp loop) {
  Value counter = loop.getInductionVar();
  Type type = counter.getType();
  bool isUnsigned = loop.getUnsignedCmp();
  bool stepsByOne = isConstantIntValue(loop.getStep(), 1);
  if (type.isIndex() && !isUnsigned && stepsByOne &&
      isConstantIntValue(loop.getLowerBound(), 0))
    return;

  OpBuilder builder(loop);
  Location loc = loop.getLoc();
  Value zero = arith::ConstantIndexOp::create(builder, loc, 0);
  Value lower = toIndex(builder, loop.getLowerBound(), isUnsigned);
  Value upper = toIndex(builder, loop.getUpperBound(), isUnsigned);
  Value step = toIndex(builder, loop.getStep(), isUnsigned);
  Value trips = extentOf(builder, loc, lower, upper, isUnsigned);
  if (!stepsByOne) {
    if (!isUnsigned)
      trips = builder.createOrFold<arith::MaxSIOp>(loc, trips, zero);
    trips = builder.createOrFold<arith::CeilDivUIOp>(loc, trips, step);
  }
  loop.setLowerBound(zero);
  loop.setUpperBound(trips);
  loop.setStep(arith::ConstantIndexOp::create(builder, loc, 1));
  loop.setUnsignedCmp(false);

  SmallVector<OpOperand *> uses =
      llvm::to_vector(llvm::make_pointer_range(counter.getUses()));
  counter.setType(builder.getIndexType());
  builder.setInsertionPointToStart(loop.getBody());
  Value original = builder.createOrFold<arith::AddIOp>(
      loc, builder.createOrFold<arith::MulIOp>(loc, counter, step), lower);
  original = fromIndex(builder, original, type, !isUnsigned);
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
    IRMapping copies;
    copies.map(
        region.getArguments(),
        ValueRange{sofar, isKnown ? next : markContribution(builder, next)});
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

static SmallVector<scf::ForOp> splitIntoLoops(scf::ParallelOp parallel) {
  IRRewriter rewriter(parallel);
  Location loc = parallel.getLoc();
  SmallVector<scf::ForOp> loops;
  SmallVector<Value> counters;
  ValueRange running = parallel.getInitVals();
  for (auto [lower, upper, step] :
       llvm::zip_equal(parallel.getLowerBound(), parallel.getUpperBound(),
                       parallel.getStep())) {
    auto loop =
        scf::ForOp::create(rewriter, loc, lower, upper, step, running,
                           [](OpBuilder &, Location, Value, ValueRange) {});
    if (!loops.empty())
      scf::YieldOp::create(rewriter, loc, loop.getResults());
    rewriter.setInsertionPointToStart(loop.getBody());
    running = loop.getRegionIterArgs();
    counters.push_back(loop.getInductionVar());
    loops.push_back(loop);
  }
  auto reduce = cast<scf::ReduceOp>(parallel.getBody()->getTerminator());
  rewriter.mergeBlocks(parallel.getBody(), loops.back().getBody(), counters);
  rewriter.setInsertionPoint(reduce);
  rewriter.replaceOpWithNewOp<scf::YieldOp>(
      reduce, inlineCombiners(rewriter, reduce, running));
  rewriter.replaceOp(parallel, loops.front());
  return loops;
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
}

/// Replaces `op` by the one block of its first region.
static void dissolve(Operation *op) {
  IRRewriter rewriter(op);
  Block &body = op->getRegion(0).front();
  Operation *end = body.getTerminator();
  rewriter.inlineBlockBefore(&body, op);
  rewriter.replaceOp(op, end->getOperands());
  rewriter.eraseOp(end);
}

static LogicalResult normalizeLoop(Nest &nest, Operation *op) {
  SmallVector<int64_t> lanes = getRequest(op);
  bool isRequested = hasRequest(op), isParallel = isa<scf::ParallelOp>(op);
  // Inlining may have put one nest inside another.
  if (isRequested && failed(verifyRequest(op)))
    return failure();
  if (op->removeAttr(requestAttrName))
    nest.requests.push_back({op->getLoc(), lanes});

  SmallVector<scf::ForOp> loops =
      isParallel ? splitIntoLoops(cast<scf::ParallelOp>(op))
                 : SmallVector{cast<scf::ForOp>(op)};
  for (auto [dim, loop] : llvm::enumerate(loops)) {
    countFromZero(loop);
    if (isRequested)
      RequestedDim{nest.requests.size() - 1, dim, lanes[dim], isParallel}
          .attachTo(loop);
  }
  return success();
}

static bool becomesEntered(Operation *op) {
  return isEntered(op) ||
         isa<scf::ParallelOp, scf::IndexSwitchOp, memref::AllocaScopeOp>(op);
}

/// Inner ops come first, so that none is looked at after it has been moved.
static LogicalResult normalizeInside(Nest &nest, Operation *parent) {
  for (Region &region : parent->getRegions()) {
    for (Operation &op : llvm::make_early_inc_range(region.getOps())) {
      if (!becomesEntered(&op))
        continue;
      if (failed(normalizeInside(nest, &op)))
        return failure();
      if (auto choice = dyn_cast<scf::IndexSwitchOp>(op))
        switchToBranches(choice);
      if (isa<scf::IndexSwitchOp, memref::AllocaScopeOp>(op))
        dissolve(&op);
      else if (isa<scf::ForOp, scf::ParallelOp>(op) &&
               failed(normalizeLoop(nest, &op)))
        return failure();
    }
  }
  return success();
}

LogicalResult vectorize::normalizeLoops(Nest &nest) {
  return normalizeInside(nest, nest.scope);
}
