#include "passes/ExpandMath/OpOrder.h"

using namespace mlir;

using OpSet = llvm::SmallPtrSetImpl<Operation *>;

/// Moves the definition of `value` before `end`, after those of its inputs.
static void place(Value value, Operation *end, OpSet &unplaced) {
  Operation *op = value.getDefiningOp();
  if (!op || !unplaced.erase(op))
    return;
  for (Region &region : op->getRegions())
    for (Block &block : region)
      multiramp::expandmath::sortByDataFlow(nullptr, &block.back(),
                                            block.back().getOperands());
  op->walk([&](Operation *user) {
    for (OpOperand &operand : user->getOpOperands()) {
      place(operand.get(), end, unplaced);
      // This orders the lists of uses too, which later rewrites iterate over.
      operand.set(operand.get());
    }
  });
  op->moveBefore(end);
}

void multiramp::expandmath::sortByDataFlow(Operation *previous, Operation *end,
                                           ValueRange results) {
  SmallVector<Operation *> lastFirst;
  for (Operation *op = end->getPrevNode(); op != previous;
       op = op->getPrevNode())
    lastFirst.push_back(op);
  SmallPtrSet<Operation *, 32> unplaced(llvm::from_range, lastFirst);
  for (Value result : results)
    place(result, end, unplaced);
  for (Operation *op : lastFirst)
    if (unplaced.contains(op))
      op->erase();
}
