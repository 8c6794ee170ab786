#ifndef MULTIRAMP_LIB_IR_WALKS_H
#define MULTIRAMP_LIB_IR_WALKS_H

#include "mlir/IR/Operation.h"

namespace multiramp {

/// Whether `root`, or any op under it, is one of `Ops`.
template <typename... Ops>
bool containsOp(mlir::Operation *root) {
  auto visit = [](mlir::Operation *op) {
    return mlir::isa<Ops...>(op) ? mlir::WalkResult::interrupt()
                                 : mlir::WalkResult::advance();
  };
  return root->walk(visit).wasInterrupted();
}

} // namespace multiramp

#endif // MULTIRAMP_LIB_IR_WALKS_H
