// Loads on the two sides of a check cannot be one load, because the check may
// guard the second. So whatever a check does not need is moved after it, and
// the checks of `p[k]` and `p[k + 1]` both come before the two loads.

#include "multiramp/IR/LaunchOps.h"
#include "passes/FlattenRamps/Analyze/OpKinds.h"
#include "passes/FlattenRamps/Prepare/Prepare.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;

namespace multiramp::flatten {

/// Bounds the work for each check.
static constexpr size_t maxDelayed = 64;

static bool canDelay(Operation *op) {
  return op && (isa<LoadOp>(op) ||
                (op->getNumRegions() == 0 && isMemoryEffectFree(op)));
}

static void delayLoadsPast(Operation *check) {
  llvm::SmallPtrSet<Operation *, 16> needed;
  auto needOperandsOf = [&](Operation *op) {
    for (Value operand : op->getOperands())
      needed.insert(operand.getDefiningOp());
  };
  check->walk(needOperandsOf);
  // The last comes first.
  SmallVector<Operation *> delayed;
  Operation *op = check->getPrevNode();
  for (size_t seen = 0; seen < maxDelayed && canDelay(op); ++seen) {
    if (needed.contains(op))
      needOperandsOf(op);
    else
      delayed.push_back(op);
    op = op->getPrevNode();
  }
  if (llvm::any_of(delayed, llvm::IsaPred<LoadOp>))
    for (Operation *each : delayed)
      each->moveAfter(check);
}

void delayLoadsPastChecks(Operation *root) {
  SmallVector<Operation *> checks;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isa<CheckOp, scf::IfOp>(op) || !onlyChecks(op))
      return WalkResult::advance();
    if (!isMemoryEffectFree(op))
      checks.push_back(op);
    return WalkResult::skip();
  });
  llvm::for_each(checks, delayLoadsPast);
}

} // namespace multiramp::flatten
