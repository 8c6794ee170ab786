#include "lib/Transforms/Loops.h"

#include "lib/Analysis/Speculation.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"
#include "lib/Transforms/ControlFlow.h"
#include "multiramp/IR/LaunchOps.h"

using namespace mlir;
using namespace multiramp;

scf::ExecuteRegionOp multiramp::wrapInScope(Operation *op) {
  // A result that nothing uses must not gain a use.
  SmallVector<Value> used(llvm::make_filter_range(
      op->getResults(), [](Value result) { return !result.use_empty(); }));
  OpBuilder builder(op);
  auto scope = scf::ExecuteRegionOp::create(builder, op->getLoc(),
                                            ValueRange(used).getTypes());
  for (auto [result, outside] : llvm::zip_equal(used, scope.getResults()))
    result.replaceAllUsesWith(outside);
  builder.createBlock(&scope.getRegion());
  op->moveBefore(scf::YieldOp::create(builder, op->getLoc(), used));
  return scope;
}

void multiramp::inlineRegion(Operation *op) {
  IRRewriter rewriter(op);
  Block &body = op->getRegion(0).front();
  Operation *end = body.getTerminator();
  rewriter.inlineBlockBefore(&body, op);
  rewriter.replaceOp(op, end->getOperands());
  rewriter.eraseOp(end);
}

/// A subview that leaves its source is undefined, even if nothing uses it.
static bool isHoistable(Operation *op) {
  return op->getNumResults() > 0 && isSafeToSpeculate(op) &&
         !isa<memref::SubViewOp>(op);
}

void multiramp::hoistInvariants(Operation *scope) {
  SmallVector<Operation *> ops;
  walkNest(scope, [&](Operation *op) {
    if (isHoistable(op))
      ops.push_back(op);
  });
  for (Operation *op : ops) {
    Operation *outermost = nullptr;
    for (Operation *around = op; around != scope;) {
      around = around->getParentOp();
      if (llvm::any_of(op->getOperands(), [&](Value operand) {
            return isDefinedInside(operand, around);
          }))
        break;
      // Leaving only a branch would gain nothing.
      if (!isa<scf::IfOp>(around))
        outermost = around;
    }
    if (outermost)
      op->moveBefore(outermost);
  }
}

void multiramp::makePerfect(const Band &band) {
  for (size_t k = 1; k < band.size(); ++k) {
    scf::ForOp outer = band[k - 1], inner = band[k];
    Block &from = *outer.getBody(), &to = *inner.getBody();
    // Bounds and start values need no op of the body after this.
    inner.setLowerBound(outer.getLowerBound());
    inner.setStep(outer.getStep());
    inner.getInitArgsMutable().assign(outer.getRegionIterArgs());
    to.getOperations().splice(to.begin(), from.getOperations(), from.begin(),
                              inner->getIterator());
    from.getTerminator()->setOperands(inner.getResults());
    while (inner->getNextNode() != from.getTerminator())
      inner->getNextNode()->erase();
  }
}

void multiramp::interchange(scf::ForOp first, scf::ForOp second) {
  if (first == second)
    return;
  for (unsigned k = 0; k < first.getNumControlOperands(); ++k) {
    Value bound = first->getOperand(k);
    first->setOperand(k, second->getOperand(k));
    second->setOperand(k, bound);
  }
  auto usesOfFirst = llvm::to_vector(
      llvm::make_pointer_range(first.getInductionVar().getUses()));
  second.getInductionVar().replaceAllUsesWith(first.getInductionVar());
  for (OpOperand *use : usesOfFirst)
    use->set(second.getInductionVar());

  DictionaryAttr attributes = first->getDiscardableAttrDictionary();
  first->setDiscardableAttrs(second->getDiscardableAttrDictionary());
  second->setDiscardableAttrs(attributes);
  Location loc = first.getLoc();
  first->setLoc(second.getLoc());
  second->setLoc(loc);
}

void multiramp::permute(const Band &band, const Band &order) {
  Band current = band;
  for (auto [k, wanted] : llvm::enumerate(order)) {
    size_t from = llvm::find(current, wanted) - current.begin();
    interchange(band[k], band[from]);
    std::swap(current[k], current[from]);
  }
}

void multiramp::addSerialFallback(scf::ForOp loop, Value condition) {
  Operation *fallback = addFallback(loop, condition);
  fallback->setAttr(variantAttrName, UnitAttr::get(loop.getContext()));
  fallback->walk([](scf::ForOp each) {
    each->removeAttr(requestAttrName);
    Schedule{.serial = true}.attachTo(each);
    if (isParallel(each))
      setUnproved(each);
  });
}

void multiramp::restrictLoop(scf::ForOp loop, Value first, Value trips) {
  loop.setUpperBound(trips);
  auto builder = OpBuilder::atBlockBegin(loop.getBody());
  Value counter = loop.getInductionVar();
  auto shifted = arith::AddIOp::create(builder, loop.getLoc(), counter, first);
  counter.replaceAllUsesExcept(shifted, shifted);
}

scf::ForOp multiramp::addCarriedValues(RewriterBase &rewriter, scf::ForOp loop,
                                       ValueRange starts,
                                       const NewYieldValuesFn &yield) {
  DictionaryAttr attributes = loop->getDiscardableAttrDictionary();
  Operation *wider = *loop.replaceWithAdditionalYields(
      rewriter, starts, /*replaceInitOperandUsesInLoop=*/false, yield);
  wider->setDiscardableAttrs(attributes);
  return cast<scf::ForOp>(wider);
}

LogicalResult multiramp::dropUnchangedValues(scf::ForOp loop,
                                             RewriterBase &rewriter) {
  llvm::BitVector idle(loop.getNumResults());
  SmallVector<Value> starts;
  for (auto [position, running] : llvm::enumerate(loop.getRegionIterArgs())) {
    idle[position] = loop.getYieldedValues()[position] == running;
    if (!idle[position])
      starts.push_back(loop.getInitArgs()[position]);
  }
  if (idle.none())
    return failure();
  auto leaner = scf::ForOp::create(
      rewriter, loop.getLoc(), loop.getLowerBound(), loop.getUpperBound(),
      loop.getStep(), starts, [](OpBuilder &, Location, Value, ValueRange) {},
      loop.getUnsignedCmp());
  leaner->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
  SmallVector<Value> arguments{leaner.getInductionVar()}, results;
  unsigned next = 0;
  for (auto [position, start] : llvm::enumerate(loop.getInitArgs())) {
    arguments.push_back(idle[position] ? start : leaner.getRegionIterArg(next));
    results.push_back(idle[position] ? start : leaner.getResult(next++));
  }
  loop.getBody()->getTerminator()->eraseOperands(idle);
  rewriter.mergeBlocks(loop.getBody(), leaner.getBody(), arguments);
  rewriter.replaceOp(loop, results);
  return success();
}

Operation *multiramp::guardByTripCounts(Operation *op,
                                        ArrayRef<Value> tripCounts) {
  OpBuilder builder(op);
  Location loc = op->getLoc();
  Value zero = arith::ConstantIndexOp::create(builder, loc, 0), runs;
  for (Value trips : tripCounts) {
    if (getConstantIntValue(trips).value_or(0) > 0)
      continue;
    Value positive = arith::CmpIOp::create(
        builder, loc, arith::CmpIPredicate::sgt, trips, zero);
    runs =
        runs ? arith::AndIOp::create(builder, loc, runs, positive) : positive;
  }
  if (!runs)
    return op;
  bool hasResult = op->getNumResults() == 1;
  auto guard =
      scf::IfOp::create(builder, loc, op->getResultTypes(), runs, hasResult);
  op->replaceAllUsesWith(guard);
  op->moveBefore(guard.thenBlock(), guard.thenBlock()->begin());
  if (!hasResult)
    return guard;
  builder.setInsertionPointAfter(op);
  scf::YieldOp::create(builder, loc, op->getResults());
  builder.setInsertionPointToStart(guard.elseBlock());
  Value unused = arith::ConstantOp::create(
      builder, loc, builder.getZeroAttr(guard.getType(0)));
  scf::YieldOp::create(builder, loc, unused);
  return guard;
}

SmallVector<scf::ForOp> multiramp::expandCopy(memref::CopyOp copy,
                                              RewriterBase &rewriter) {
  Location loc = copy.getLoc();
  rewriter.setInsertionPoint(copy);
  int64_t rank = cast<MemRefType>(copy.getSource().getType()).getRank();
  SmallVector<Value> zeros(rank,
                           arith::ConstantIndexOp::create(rewriter, loc, 0));
  SmallVector<Value> ones(rank,
                          arith::ConstantIndexOp::create(rewriter, loc, 1));
  SmallVector<Value> sizes;
  for (int64_t dim = 0; dim < rank; ++dim)
    sizes.push_back(
        rewriter.createOrFold<memref::DimOp>(loc, copy.getSource(), dim));
  scf::LoopNest nest = scf::buildLoopNest(
      rewriter, loc, zeros, sizes, ones,
      [&](OpBuilder &b, Location, ValueRange at) {
        Value element = memref::LoadOp::create(b, loc, copy.getSource(), at);
        memref::StoreOp::create(b, loc, element, copy.getTarget(), at);
      });
  rewriter.eraseOp(copy);
  return nest.loops;
}
