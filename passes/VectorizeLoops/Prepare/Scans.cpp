#include "passes/VectorizeLoops/Prepare/Scans.h"

#include "lib/Analysis/Speculation.h"
#include "lib/IR/Walks.h"
#include "lib/Transforms/ControlFlow.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace multiramp;

namespace {

/// Copies the late ops of a scan, with the identity for its running value.
class ContributionBuilder {
public:
  ContributionBuilder(ImplicitLocOpBuilder &b, const Scan &scan,
                      BlockArgument running)
      : b(b), scan(scan), needed(llvm::from_range, scan.lateOps),
        identity(createIdentity(b, b.getLoc(), scan.reduction.kind,
                                running.getType())) {
    copies.map(running, identity);
  }

  Value build(Value next) {
    copyFrom(scan.firstReader);
    return copies.lookupOrDefault(next);
  }

private:
  void copyFrom(Operation *first) {
    for (Operation *op = first; op; op = op->getNextNode())
      if (needed.contains(op))
        copy(op);
  }
  void copy(Operation *op);
  void copyBranch(scf::IfOp branch);
  SmallVector<Value> copySide(Region &side, ArrayRef<OpResult> results);

  ImplicitLocOpBuilder &b;
  const Scan &scan;
  DenseSet<Operation *> needed;
  Value identity;
  IRMapping copies;
};

} // namespace

void ContributionBuilder::copy(Operation *op) {
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return copyBranch(branch);
  Operation *clone = b.clone(*op, copies);
  if (combiningKindOf(op) != scan.reduction.kind ||
      !llvm::is_contained(clone->getOperands(), identity))
    return;
  copies.map(op->getResult(0),
             clone->getOperand(clone->getOperand(0) == identity));
  clone->erase();
}

SmallVector<Value> ContributionBuilder::copySide(Region &side,
                                                 ArrayRef<OpResult> results) {
  if (side.empty())
    return {};
  copyFrom(&side.front().front());
  return llvm::map_to_vector(results, [&](OpResult result) {
    return copies.lookupOrDefault(
        side.front().getTerminator()->getOperand(result.getResultNumber()));
  });
}

/// A branch of which only arithmetic is needed becomes selects.
void ContributionBuilder::copyBranch(scf::IfOp branch) {
  SmallVector<OpResult> results(
      llvm::make_filter_range(branch.getResults(), [&](Value result) {
        return scan.lateChoices.contains(result);
      }));
  auto needsBranch = [&](Operation *op) {
    return needed.contains(op) && !isa<scf::IfOp>(op) && !isSafeToSpeculate(op);
  };
  Value condition = copies.lookupOrDefault(branch.getCondition());
  auto ifTrue = [&] { return copySide(branch.getThenRegion(), results); };
  auto ifFalse = [&] { return copySide(branch.getElseRegion(), results); };
  if (contains(branch, needsBranch)) {
    auto types = llvm::map_to_vector(
        results, [](OpResult result) { return result.getType(); });
    return copies.map(results, emitIf(b, condition, types, ifTrue, ifFalse));
  }
  SmallVector<Value> chosen = ifTrue();
  for (auto [result, first, second] :
       llvm::zip_equal(results, chosen, ifFalse()))
    copies.map(
        result,
        arith::SelectOp::create(b, condition, first, second).getResult());
}

Operation *vectorize::isolateScan(const Scan &scan, scf::ForOp loop,
                                  BlockArgument running) {
  // Partial sums can overflow, or be infinite, where the running sum is not.
  llvm::for_each(scan.reduction.combiners, dropValuePromises);
  Value next = loop.getTiedLoopYieldedValue(running)->get();
  Operation *last = next.getDefiningOp();
  if (last == scan.firstReader && combiningKindOf(last)) {
    last->setOperands(
        {running, last->getOperand(last->getOperand(0) == running)});
    return last;
  }
  ImplicitLocOpBuilder b(next.getLoc(), scan.firstReader);
  Value contribution = ContributionBuilder(b, scan, running).build(next);
  Value combined = createCombiner(b, b.getLoc(), scan.reduction.kind, running,
                                  contribution, scan.reduction.flags);
  // The ops that this leaves unused stay, as analyses may still know them.
  next.replaceAllUsesWith(combined);
  return combined.getDefiningOp();
}
