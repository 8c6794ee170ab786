#include "multiramp/Passes/InsertChecks.h"

#include "lib/IR/Requests.h"
#include "lib/IR/Schedule.h"
#include "lib/Transforms/Structure/Structure.h"
#include "multiramp/IR/Ops.h"
#include "passes/InsertChecks/Accesses/Checker.h"
#include "passes/InsertChecks/Calls/CallChecks.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace multiramp {
#define GEN_PASS_DEF_CHECKCALLSPASS
#define GEN_PASS_DEF_INSERTCHECKSPASS
#include "multiramp/Passes/InsertChecks.h.inc"
} // namespace multiramp

using namespace mlir;
using namespace multiramp;

/// Repeats the body after the atomic, where it can be checked.
static void copyBody(memref::GenericAtomicRMWOp atomic) {
  OpBuilder builder(atomic.getContext());
  builder.setInsertionPointAfter(atomic);
  IRMapping copies;
  copies.map(atomic.getCurrentValue(), atomic.getResult());
  for (Operation &op : atomic.getAtomicBody().front().without_terminator())
    builder.clone(op, copies);
}

static void dropPromises(Operation *op) {
  if (hasRequest(op))
    declineRequest(op, RemarkTag::UnsupportedOp,
                   "checked mode runs one iteration at a time");
  op->removeAttr(scheduleAttrName);
  if (!isa_and_present<arith::ArithDialect>(op->getDialect()))
    return;
  if (auto flagged = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
    op->setAttr(flagged.getIntegerOverflowAttrName(),
                arith::IntegerOverflowFlagsAttr::get(op->getContext(), {}));
  op->removeAttr("isExact");
}

namespace {
struct CheckCalls : multiramp::impl::CheckCallsPassBase<CheckCalls> {
  void runOnOperation() override {
    getOperation()->walk([](func::FuncOp function) {
      if (function.isPublic() && !function.isExternal())
        checks::addCallChecks(function);
    });
  }
};

struct InsertChecks : multiramp::impl::InsertChecksPassBase<InsertChecks> {
  void runOnOperation() override {
    Operation *root = getOperation();
    if (failed(normalizeStructure(root)))
      return signalPassFailure();
    root->walk(copyBody);
    // A check goes in front of the op that the walk is at, so it is not seen.
    auto visit = [](Operation *op) -> WalkResult {
      dropPromises(op);
      checks::checkArithmetic(op);
      return checks::checkMemory(op);
    };
    if (root->walk<WalkOrder::PreOrder>(visit).wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
