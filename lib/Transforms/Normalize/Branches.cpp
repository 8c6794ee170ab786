// Takes out of a branch what need not be in it, so that the patterns of
// lib/Analysis/Recurrence.h show, and lanes need fewer masks.

#include "lib/Transforms/Normalize/Normalize.h"

#include "lib/Analysis/MemoryAccess.h"
#include "lib/Analysis/Speculation.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Walks.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace multiramp;

/// Replaces a load or a check in a branch by an equal one before the branch, if
/// nothing is written between them.
static void reuseFromOutside(Operation *op) {
  constexpr int maxDistance = 64;
  auto writes = [](Operation *other) {
    return AccessOperands::of(other)
               ? !isa<memref::LoadOp>(other)
               : !isa<CheckOp>(other) && hasOtherEffects(other);
  };
  auto isEqual = [&](Operation *other) {
    if (other->getName() != op->getName())
      return false;
    return isa<CheckOp>(op)
               ? other->getOperand(0) == op->getOperand(0)
               : llvm::equal(other->getOperands(), op->getOperands());
  };
  Operation *at = op;
  for (int distance = 0; distance < maxDistance; ++distance) {
    if (!at->getPrevNode()) {
      at = at->getParentOp();
      if (!isa<scf::IfOp>(at))
        return;
      continue;
    }
    at = at->getPrevNode();
    if (isEqual(at)) {
      op->replaceAllUsesWith(at);
      return op->erase();
    }
    if (contains(at, writes))
      return;
  }
}

/// The store that is the last op of `block` to touch memory, or null.
static memref::StoreOp finalStoreOf(Block *block) {
  if (block)
    for (Operation &op : llvm::reverse(block->without_terminator()))
      if (!isSafeToSpeculate(&op))
        return dyn_cast<memref::StoreOp>(op);
  return nullptr;
}

/// Where both sides end by storing to one element, they yield the value to one
/// store after the branch.
static scf::IfOp mergeFinalStores(scf::IfOp branch) {
  memref::StoreOp first = finalStoreOf(branch.thenBlock()),
                  second = finalStoreOf(branch.elseBlock());
  if (!first || !second || !isElementType(first.getValue().getType()) ||
      !llvm::equal(first->getOperands().drop_front(),
                   second->getOperands().drop_front()))
    return branch;
  IRRewriter rewriter(branch);
  SmallVector<Type> types(branch.getResultTypes());
  types.push_back(first.getValue().getType());
  auto wider =
      scf::IfOp::create(rewriter, branch.getLoc(), types, branch.getCondition(),
                        /*addThenBlock=*/false, /*addElseBlock=*/false);
  branch.thenYield().getResultsMutable().append(first.getValue());
  branch.elseYield().getResultsMutable().append(second.getValue());
  wider.getThenRegion().takeBody(branch.getThenRegion());
  wider.getElseRegion().takeBody(branch.getElseRegion());
  rewriter.replaceOp(branch, wider.getResults().drop_back());
  first.getValueMutable().set(wider.getResults().back());
  first->moveAfter(wider);
  second.erase();
  return mergeFinalStores(wider);
}

/// Where one side only keeps a carried value that nothing else reads, a select
/// after the branch does that: the form of a search for the last match.
static void selectKeptValues(scf::IfOp branch) {
  auto loop = dyn_cast<scf::ForOp>(branch->getParentOp());
  if (!loop)
    return;
  for (BlockArgument running : loop.getRegionIterArgs()) {
    OpOperand &next = *loop.getTiedLoopYieldedValue(running);
    auto result = dyn_cast<OpResult>(next.get());
    if (!result || result.getOwner() != branch || !result.hasOneUse() ||
        !running.hasOneUse() || !isElementType(running.getType()))
      continue;
    OpOperand &kept = *running.use_begin();
    bool keepsIf = kept.getOwner() == branch.thenYield();
    if ((!keepsIf && kept.getOwner() != branch.elseYield()) ||
        kept.getOperandNumber() != result.getResultNumber())
      continue;
    ImplicitLocOpBuilder b(branch.getLoc(), branch);
    Value other = (keepsIf ? branch.elseYield() : branch.thenYield())
                      .getOperand(result.getResultNumber());
    kept.set(arith::ConstantOp::create(b, b.getZeroAttr(running.getType())));
    if (isDefinedInside(other, branch))
      other = result;
    b.setInsertionPointAfter(branch);
    next.set(arith::SelectOp::create(b, branch.getCondition(),
                                     keepsIf ? running : other,
                                     keepsIf ? other : running));
  }
}

/// Turns a branch on a carried value into selects, if it only chooses values:
/// the form in which a search for the best is recognised.
static LogicalResult selectInsteadOfBranching(scf::IfOp branch) {
  Operation *compare = branch.getCondition().getDefiningOp();
  auto isCarried = [&](Value value) {
    auto loop = dyn_cast<scf::ForOp>(branch->getParentOp());
    return loop && llvm::is_contained(loop.getRegionIterArgs(), value);
  };
  auto onlyComputes = [](Region &side) {
    return llvm::all_of(side.front().without_terminator(),
                        [](Operation &op) { return isSafeToSpeculate(&op); });
  };
  if (branch.getNumResults() == 0 ||
      !isa_and_present<arith::CmpIOp, arith::CmpFOp>(compare) ||
      llvm::none_of(compare->getOperands(), isCarried) ||
      !llvm::all_of(branch.getResultTypes(), isElementType) ||
      !llvm::all_of(branch->getRegions(), onlyComputes))
    return failure();
  IRRewriter rewriter(branch);
  for (Region &side : branch->getRegions())
    for (Operation &op :
         llvm::make_early_inc_range(side.front().without_terminator()))
      op.moveBefore(branch);
  SmallVector<Value> chosen;
  for (auto [first, second] : llvm::zip_equal(branch.thenYield().getOperands(),
                                              branch.elseYield().getOperands()))
    chosen.push_back(arith::SelectOp::create(
        rewriter, branch.getLoc(), branch.getCondition(), first, second));
  rewriter.replaceOp(branch, chosen);
  return success();
}

void multiramp::normalizeBranches(Operation *scope) {
  SmallVector<Operation *> repeatable;
  walkNest(scope, [&](Operation *op) {
    if (isa<memref::LoadOp, CheckOp>(op) && isa<scf::IfOp>(op->getParentOp()))
      repeatable.push_back(op);
  });
  llvm::for_each(repeatable, reuseFromOutside);

  SmallVector<scf::IfOp> branches = collectInNest<scf::IfOp>(scope);
  for (scf::IfOp branch : llvm::reverse(branches)) {
    branch = mergeFinalStores(branch);
    if (failed(selectInsteadOfBranching(branch)))
      selectKeptValues(branch);
  }
}
