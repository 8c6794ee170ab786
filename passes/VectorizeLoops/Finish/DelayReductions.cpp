#include "passes/VectorizeLoops/Finish/DelayReductions.h"

#include "lib/IR/Elements.h"
#include "lib/Ramp/Shape.h"
#include "lib/Transforms/Loops.h"
#include "multiramp/IR/Ops.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

/// The reduction that gives `value` in `block`, if nothing else reads it.
static ReduceOp movableReduction(Value value, Block *block) {
  auto reduce = value.getDefiningOp<ReduceOp>();
  bool isMovable =
      reduce && reduce->getBlock() == block && value.hasOneUse() &&
      isReorderable(reduce.getKind(), reduce.getType(), reduce.getFastmath());
  return isMovable ? reduce : nullptr;
}

/// The outer dimensions that are still reduced in the loop. More partial
/// results than keep the adders busy would only take registers.
static Shape dimsToReduceEarly(ReduceOp reduce, const Machine &machine) {
  VectorType type = reduce.getValue().getType();
  int64_t lanes = type.getNumElements();
  Shape early;
  for (int64_t dim : reduce.getDims()) {
    if (dim == type.getRank() - 1 ||
        machine.registersFor(lanes, bitsOf(type.getElementType())) <=
            machine.fmaUnits * machine.fmaLatency)
      break;
    early.push_back(dim);
    lanes /= type.getDimSize(dim);
  }
  return early;
}

namespace {
/// The reductions that lead from a carried value to its next value.
struct Chain {
  CombiningKind kind;
  /// Last first.
  SmallVector<ReduceOp> reductions;

  static std::optional<Chain> find(scf::ForOp loop, BlockArgument running) {
    std::optional<Chain> chain;
    Value value = loop.getTiedLoopYieldedValue(running)->get();
    while (ReduceOp reduce = movableReduction(value, loop.getBody())) {
      if (!chain)
        chain = Chain{reduce.getKind(), {}};
      if (chain->kind != reduce.getKind())
        return std::nullopt;
      chain->reductions.push_back(reduce);
      value = reduce.getAcc();
    }
    return value == running && running.hasOneUse() ? chain : std::nullopt;
  }
};
} // namespace

/// Carries the partial results of `reduce` in a new value of `loop`. If the old
/// value is then only passed on, it is dropped by dropIdleValues.
static void delayPastLoop(PatternRewriter &rewriter, scf::ForOp loop,
                          unsigned position, ReduceOp reduce,
                          ArrayRef<int64_t> early) {
  Location loc = reduce.getLoc();
  CombiningKind kind = reduce.getKind();
  arith::FastMathFlags flags = withoutValuePromises(reduce.getFastmath());
  VectorType type = reduce.getValue().getType();
  Shape shape, late;
  for (auto [dim, lanes] : llvm::enumerate(type.getShape())) {
    if (llvm::is_contained(early, static_cast<int64_t>(dim)))
      continue;
    if (llvm::is_contained(reduce.getDims(), static_cast<int64_t>(dim)))
      late.push_back(std::ssize(shape));
    shape.push_back(lanes);
  }

  rewriter.setInsertionPoint(loop);
  Value start = createIdentity(rewriter, loc, kind,
                               VectorType::get(shape, type.getElementType()));
  auto update = [&](OpBuilder &builder, Location,
                    ArrayRef<BlockArgument> partial) -> SmallVector<Value> {
    builder.setInsertionPoint(reduce);
    if (early.empty())
      return {createCombiner(builder, loc, kind, partial.front(),
                             reduce.getValue(), flags)};
    return {ReduceOp::create(builder, loc, kind, reduce.getValue(),
                             partial.front(), early, flags)};
  };
  loop = cast<scf::ForOp>(
      **loop.replaceWithAdditionalYields(rewriter, start, false, update));
  rewriter.replaceOp(reduce, reduce.getAcc());
  rewriter.setInsertionPointAfter(loop);
  Value rest = loop.getResult(position);
  auto total = ReduceOp::create(rewriter, loc, kind, loop.getResults().back(),
                                rest, late, flags);
  rewriter.replaceAllUsesExcept(rest, total, total);
}

namespace {
struct DelayPastLoop : OpRewritePattern<scf::ForOp> {
  DelayPastLoop(MLIRContext *context, const Machine &machine)
      : OpRewritePattern(context), machine(machine) {}

  LogicalResult matchAndRewrite(scf::ForOp loop,
                                PatternRewriter &rewriter) const override {
    for (auto [position, running] : llvm::enumerate(loop.getRegionIterArgs())) {
      std::optional<Chain> chain = Chain::find(loop, running);
      for (ReduceOp reduce :
           chain ? chain->reductions : SmallVector<ReduceOp>()) {
        Shape early = dimsToReduceEarly(reduce, machine);
        if (early.size() == reduce.getDims().size())
          continue;
        delayPastLoop(rewriter, loop, position, reduce, early);
        return success();
      }
    }
    return failure();
  }

  const Machine &machine;
};
} // namespace

/// One side's reduction moves below the branch; the other side gives it the
/// identity. A loop around the branch can then delay it.
static LogicalResult delayPastBranch(scf::IfOp branch,
                                     PatternRewriter &rewriter) {
  if (branch.getNumResults() == 0 ||
      !isa<scf::ForOp, scf::IfOp>(branch->getParentOp()))
    return failure();
  for (scf::YieldOp yield : {branch.thenYield(), branch.elseYield()}) {
    for (OpOperand &yielded : yield->getOpOperands()) {
      ReduceOp reduce = movableReduction(yielded.get(), yield->getBlock());
      OpResult result = branch->getResult(yielded.getOperandNumber());
      bool isPassedOn = result.hasOneUse() &&
                        isa<scf::YieldOp, ReduceOp>(*result.user_begin());
      if (!reduce || !isPassedOn)
        continue;
      Location loc = reduce.getLoc();
      Value lanes = reduce.getValue();
      SmallVector<Type> types(branch.getResultTypes());
      types.push_back(lanes.getType());
      Value identity =
          createIdentity(rewriter, loc, reduce.getKind(), lanes.getType());
      auto wider = scf::IfOp::create(
          rewriter, branch.getLoc(), types, branch.getCondition(),
          /*addThenBlock=*/false, /*addElseBlock=*/false);
      for (auto [from, to] :
           llvm::zip_equal(branch->getRegions(), wider->getRegions())) {
        Operation *end = from.front().getTerminator();
        end->insertOperands(end->getNumOperands(),
                            end == yield ? lanes : identity);
        rewriter.inlineRegionBefore(from, to, to.end());
      }
      SmallVector<Value> results = wider.getResults().drop_back();
      Value &delayed = results[result.getResultNumber()];
      delayed = ReduceOp::create(
          rewriter, loc, reduce.getKind(), wider.getResults().back(), delayed,
          reduce.getDims(), withoutValuePromises(reduce.getFastmath()));
      rewriter.replaceOp(reduce, reduce.getAcc());
      rewriter.replaceOp(branch, results);
      return success();
    }
  }
  return failure();
}

static LogicalResult dropIdleValues(scf::ForOp loop,
                                    PatternRewriter &rewriter) {
  return dropUnchangedValues(loop, rewriter);
}

/// Drops the results on which both sides of a branch agree.
static LogicalResult dropIdleResults(scf::IfOp branch,
                                     PatternRewriter &rewriter) {
  llvm::BitVector idle(branch.getNumResults());
  for (auto [position, result] : llvm::enumerate(branch.getResults())) {
    Value yielded = branch.thenYield().getOperand(position);
    idle[position] = yielded == branch.elseYield().getOperand(position);
    if (idle[position])
      rewriter.replaceAllUsesWith(result, yielded);
  }
  if (idle.none())
    return failure();
  branch.thenYield()->eraseOperands(idle);
  branch.elseYield()->eraseOperands(idle);
  rewriter.eraseOpResults(branch, idle);
  return success();
}

void vectorize::populateDelayRules(RewritePatternSet &rules,
                                   const Machine &machine) {
  rules.add<DelayPastLoop>(rules.getContext(), machine);
  rules.add(delayPastBranch);
  rules.add(dropIdleValues);
  rules.add(dropIdleResults);
}
