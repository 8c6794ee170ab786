#include "lib/IR/Forwarding.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

SmallVector<Value, 2> multiramp::forwardedTo(OpOperand &use) {
  Operation *user = use.getOwner();
  int64_t position = use.getOperandNumber();
  Operation *owner =
      isa<scf::YieldOp, scf::ConditionOp>(user) ? user->getParentOp() : user;
  if (auto loop = dyn_cast<scf::ForOp>(owner)) {
    if (user == owner)
      position -= loop.getNumControlOperands();
    if (position >= 0)
      return {loop.getRegionIterArg(position), loop.getResult(position)};
  } else if (auto loop = dyn_cast<scf::WhileOp>(owner)) {
    if (!isa<scf::ConditionOp>(user))
      return {loop.getBeforeArguments()[position]};
    if (position > 0)
      return {loop.getAfterArguments()[position - 1],
              loop.getResult(position - 1)};
  } else if (isa<scf::IfOp, scf::IndexSwitchOp>(owner) && user != owner) {
    return {owner->getResult(position)};
  }
  return {};
}
