#include "lib/Analysis/Sharing.h"

#include "lib/Analysis/Allocations.h"
#include "lib/Analysis/Speculation.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Walks.h"
#include "multiramp/IR/LaunchOps.h"

using namespace mlir;
using namespace multiramp;
using Kind = Recurrence::Kind;

bool multiramp::containsWrite(Operation *op) {
  return contains(op, [](Operation *nested) {
    return AccessOperands::of(nested)
               ? !isa<memref::LoadOp>(nested)
               : !isa<CheckOp>(nested) && hasOtherEffects(nested);
  });
}

bool multiramp::onlyReads(Operation *op) {
  return !containsWrite(op) && !contains(op, [](Operation *nested) {
    return isAllocation(nested) || isa<CheckOp, memref::DeallocOp>(nested);
  });
}

Value multiramp::findOrderedTerm(scf::ForOp loop, BlockArgument running) {
  Operation *combiner =
      loop.getTiedLoopYieldedValue(running)->get().getDefiningOp();
  if (!isa_and_present<arith::AddFOp, arith::SubFOp, arith::MulFOp>(combiner) ||
      !running.hasOneUse() || *running.user_begin() != combiner ||
      !combiner->hasOneUse())
    return nullptr;
  return combiner->getOperand(combiner->getOperand(0) == running);
}

/// Adds the ops behind the next value of the scan `running`. False unless they
/// can run ahead of the loop, and from another start value.
static bool addScanOps(scf::ForOp loop, BlockArgument running,
                       SetVector<Operation *> &all) {
  SetVector<Value> needed;
  needed.insert(loop.getTiedLoopYieldedValue(running)->get());
  DenseSet<Operation *> ops;
  for (size_t next = 0; next < needed.size(); ++next) {
    Value value = needed[next];
    if (value.getParentBlock() != loop.getBody())
      continue;
    if (Operation *op = value.getDefiningOp()) {
      if (ops.insert(op).second)
        needed.insert_range(inputsOf(op));
    } else if (value != running && value != loop.getInductionVar()) {
      return false;
    }
  }

  auto mayFault = [](Operation *op) {
    return !isa<scf::IfOp, scf::YieldOp>(op) && !isSafeToSpeculate(op);
  };
  DenseSet<Value> partial = {running};
  bool followsEffect = false;
  for (Operation &op : loop.getBody()->without_terminator()) {
    followsEffect |= !onlyReads(&op);
    if (!ops.contains(&op))
      continue;
    bool isPartial = llvm::any_of(
        inputsOf(&op), [&](Value input) { return partial.contains(input); });
    if (isPartial)
      partial.insert_range(op.getResults());
    if ((isPartial || followsEffect) && contains(&op, mayFault))
      return false;
    all.insert(&op);
  }
  return true;
}

static bool canCombine(scf::ForOp loop, BlockArgument running,
                       const Recurrence &recurrence,
                       SetVector<Operation *> &scanOps) {
  if (!isElementType(running.getType()))
    return false;
  switch (recurrence.kind) {
  case Kind::Unchanged:
  case Kind::LastValue:
  case Kind::Selection:
  case Kind::Reduction:
    return true;
  case Kind::OrderedReduction:
    return findOrderedTerm(loop, running) != nullptr;
  case Kind::Scan:
    return recurrence.scan && recurrence.scan->reduction.mayReorder &&
           addScanOps(loop, running, scanOps);
  default:
    return false;
  }
}

std::optional<Sharing> Sharing::prove(Nest &nest, scf::ForOp loop) {
  if (!isInNormalForm(loop) || containsOtherEffects(loop) ||
      !allocatesOnlyPrivately(loop))
    return std::nullopt;
  Sharing sharing = {matchRecurrences(loop), {}, {}};
  SetVector<Operation *> scanOps;
  for (auto [running, recurrence] :
       llvm::zip_equal(loop.getRegionIterArgs(), sharing.recurrences))
    if (!canCombine(loop, running, recurrence, scanOps))
      return std::nullopt;
  sharing.scanOps = scanOps.takeVector();
  llvm::sort(sharing.scanOps, std::mem_fn(&Operation::isBeforeInBlock));
  if (!isIndependent(loop) &&
      nest.analyze(nest.getAccesses()).findCarried(loop, loop, &sharing.test))
    return std::nullopt;
  return sharing;
}
