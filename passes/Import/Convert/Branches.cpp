// Upstream lifts any graph of blocks to `scf`. It gives each loop one test at
// its end, of a flag that the branches before it set. Here the test moves back
// to the branch that decides it:
//
//   while {                              while {
//     again = if i < n { body; 1 }         condition(i < n)
//             else { exit; 0 }      ->   } do {
//     condition(again)                     body
//   } do {}                              }
//                                        exit

#include "passes/Import/Convert/Convert.h"

#include "lib/Frontend/Limits.h"

#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "mlir/Transforms/Mem2Reg.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace multiramp;

/// A C front end keeps its counters in memory, where no loop is seen to count.
static void promoteLocals(Region &region) {
  OpBuilder b(region.getContext());
  SmallVector<PromotableAllocationOpInterface> locals;
  auto staysHere = [&](Operation *user) {
    return user->getParentRegion() == &region &&
           isa<memref::LoadOp, memref::StoreOp>(user);
  };
  for (auto local : region.getOps<memref::AllocaOp>()) {
    Type element = local.getType().getElementType();
    if (local.getType().getRank() != 0 ||
        !element.isSignlessIntOrIndexOrFloat() ||
        !llvm::all_of(local->getUsers(), staysHere))
      continue;
    // New memory reads as zero.
    b.setInsertionPointAfter(local);
    Value zero =
        arith::ConstantOp::create(b, local.getLoc(), b.getZeroAttr(element));
    memref::StoreOp::create(b, local.getLoc(), zero, local);
    locals.push_back(local);
  }
  DominanceInfo dominance;
  (void)tryToPromoteMemorySlots(locals, b, DataLayout(), dominance);
}

/// The constant that `flag` is, whichever way the branches that give it go.
static std::optional<int64_t> evaluateFlag(Value flag) {
  auto branch = flag.getDefiningOp<scf::IfOp>();
  if (!branch)
    return getConstantIntValue(flag);
  unsigned position = cast<OpResult>(flag).getResultNumber();
  std::optional<int64_t> first =
      evaluateFlag(branch.thenYield().getOperand(position));
  if (!first || first != evaluateFlag(branch.elseYield().getOperand(position)))
    return std::nullopt;
  return first;
}

static Value negate(OpBuilder &b, Value condition) {
  Location loc = condition.getLoc();
  if (auto compare = condition.getDefiningOp<arith::CmpIOp>())
    return arith::CmpIOp::create(b, loc,
                                 arith::invertPredicate(compare.getPredicate()),
                                 compare.getLhs(), compare.getRhs());
  Value always = arith::ConstantIntOp::create(b, loc, 1, 1);
  return arith::XOrIOp::create(b, loc, condition, always);
}

/// Moves the ops of `arm`, one side of the branch that ends the old loop, to
/// the insertion point. Gives what `passed` are on that side. `renamed` maps
/// the values of the loop's header to those that are visible there.
static SmallVector<Value> moveArm(OpBuilder &b, Block *arm, ValueRange passed,
                                  IRMapping renamed) {
  arm->walk([&](Operation *op) {
    for (OpOperand &operand : op->getOpOperands())
      operand.set(renamed.lookupOrDefault(operand.get()));
  });
  renamed.map(arm->getParentOp()->getResults(),
              arm->getTerminator()->getOperands());
  b.getInsertionBlock()->getOperations().splice(
      b.getInsertionPoint(), arm->getOperations(), arm->begin(),
      arm->getTerminator()->getIterator());
  return llvm::map_to_vector(
      passed, [&](Value value) { return renamed.lookupOrDefault(value); });
}

/// `loop` is as upstream made it: its second region passes all values back.
static void moveTestToBranch(scf::WhileOp loop) {
  scf::ConditionOp end = loop.getConditionOp();
  auto flag = end.getCondition().getDefiningOp<arith::TruncIOp>();
  auto branch = flag ? flag.getIn().getDefiningOp<scf::IfOp>() : nullptr;
  if (!branch || branch->getNextNode() != flag || flag->getNextNode() != end)
    return;
  unsigned position = cast<OpResult>(flag.getIn()).getResultNumber();
  std::optional<int64_t> ifTrue =
      evaluateFlag(branch.thenYield().getOperand(position));
  std::optional<int64_t> ifFalse =
      evaluateFlag(branch.elseYield().getOperand(position));
  if (!ifTrue || !ifFalse || *ifTrue == *ifFalse)
    return;
  Block *body = *ifTrue ? branch.thenBlock() : branch.elseBlock();
  Block *exit = *ifTrue ? branch.elseBlock() : branch.thenBlock();

  // The variables that only carry a value out of the loop are not read in it.
  Block *header = loop.getBeforeBody();
  SmallVector<Value> starts, nexts, passed = end.getArgs();
  BitVector isUnread(header->getNumArguments());
  for (BlockArgument variable : header->getArguments()) {
    unsigned k = variable.getArgNumber();
    isUnread[k] = variable.use_empty();
    if (isUnread[k])
      continue;
    starts.push_back(loop.getInits()[k]);
    nexts.push_back(passed[k]);
  }
  header->eraseArguments(isUnread);

  llvm::SetVector<Value> used(passed.begin(), passed.end());
  getUsedValuesDefinedAbove(branch->getRegions(), used);
  used.remove_if([&](Value value) {
    return value.getParentBlock() != header || value.getDefiningOp() == branch;
  });
  ValueRange forwarded(used.getArrayRef());

  OpBuilder b(loop);
  Location loc = branch.getLoc();
  auto rotated = scf::WhileOp::create(b, loc, forwarded.getTypes(), starts);
  rotated.getBefore().takeBody(loop.getBefore());
  auto rename = [&](ValueRange names) {
    IRMapping renamed;
    renamed.map(forwarded, names);
    return renamed;
  };
  loop.replaceAllUsesWith(
      moveArm(b, exit, passed, rename(rotated.getResults())));
  Block *after = b.createBlock(&rotated.getAfter(), {}, forwarded.getTypes(),
                               SmallVector<Location>(forwarded.size(), loc));
  scf::YieldOp::create(b, loc,
                       moveArm(b, body, nexts, rename(after->getArguments())));

  b.setInsertionPoint(end);
  Value condition = branch.getCondition();
  scf::ConditionOp::create(b, loc, *ifTrue ? condition : negate(b, condition),
                           forwarded);
  for (Operation *old : {&*end, &*flag, &*branch, &*loop})
    old->erase();
}

namespace {
struct Lifter : ControlFlowToSCFTransformation {
  FailureOr<Operation *>
  createStructuredDoWhileLoopOp(OpBuilder &builder, Operation *replacedOp,
                                ValueRange starts, Value condition,
                                ValueRange nexts, Region &&body) override {
    FailureOr<Operation *> loop =
        ControlFlowToSCFTransformation::createStructuredDoWhileLoopOp(
            builder, replacedOp, starts, condition, nexts, std::move(body));
    if (succeeded(loop))
      loops.push_back(cast<scf::WhileOp>(*loop));
    return loop;
  }

  /// Each comes before those inside it.
  SmallVector<scf::WhileOp> loops;
};
} // namespace

static LogicalResult lift(Region &region) {
  Operation *owner = region.getParentOp();
  IRRewriter rewriter(owner->getContext());
  (void)eraseUnreachableBlocks(rewriter, region);
  if (llvm::hasNItemsOrMore(region, maxBlocksInRegion + 1))
    return owner->emitOpError()
           << "has more than the limit of " << maxBlocksInRegion << " blocks";
  promoteLocals(region);
  Lifter lifter;
  DominanceInfo dominance;
  if (failed(transformCFGToSCF(region, lifter, dominance)))
    return failure();
  for (scf::WhileOp loop : llvm::reverse(lifter.loops))
    moveTestToBranch(loop);
  return success();
}

/// The first op whose regions lie more than `levels` below those of `op`.
static Operation *findTooDeep(Operation *op, size_t levels) {
  for (Region &region : op->getRegions())
    for (Operation &inner : region.getOps())
      if (inner.getNumRegions() != 0)
        if (Operation *deep =
                levels == 0 ? &inner : findTooDeep(&inner, levels - 1))
          return deep;
  return nullptr;
}

LogicalResult importing::liftBranches(ModuleOp module) {
  SmallVector<Region *> regions;
  module.walk([&](Region *region) {
    if (!region->empty() && !region->hasOneBlock())
      regions.push_back(region);
  });
  // Inner regions come first, so none is erased before it is lifted.
  for (Region *region : regions) {
    if (failed(lift(*region)))
      return failure();
    if (Operation *deep = findTooDeep(region->getParentOp(), maxBracketDepth))
      return emitError(deep->getLoc())
             << "branches are nested deeper than the limit of "
             << maxBracketDepth;
  }
  return success();
}
