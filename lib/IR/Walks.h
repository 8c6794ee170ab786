#ifndef MULTIRAMP_LIB_IR_WALKS_H
#define MULTIRAMP_LIB_IR_WALKS_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/RegionUtils.h"

namespace multiramp {

/// Whether `root`, or any op under it, satisfies `predicate`.
inline bool contains(mlir::Operation *root,
                     llvm::function_ref<bool(mlir::Operation *)> predicate) {
  auto visit = [&](mlir::Operation *op) {
    return predicate(op) ? mlir::WalkResult::interrupt()
                         : mlir::WalkResult::advance();
  };
  return root->walk(visit).wasInterrupted();
}

/// Whether `root`, or any op under it, is one of `Ops`.
template <typename... Ops>
bool containsOp(mlir::Operation *root) {
  return contains(root, llvm::IsaPred<Ops...>);
}

/// The ops under `root` that satisfy `predicate` and lie in no other that does.
inline llvm::SmallVector<mlir::Operation *>
findOutermost(mlir::Operation *root,
              llvm::function_ref<bool(mlir::Operation *)> predicate) {
  llvm::SmallVector<mlir::Operation *> found;
  root->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
    if (op == root || !predicate(op))
      return mlir::WalkResult::advance();
    found.push_back(op);
    return mlir::WalkResult::skip();
  });
  return found;
}

/// Whether lanes can run the regions of `op`. Any other op with regions is
/// opaque to its nest, and a request inside it starts a nest of its own.
inline bool isEntered(mlir::Operation *op) {
  return mlir::isa<mlir::scf::ForOp, mlir::scf::WhileOp, mlir::scf::IfOp>(op);
}

/// Visits the ops under `scope`, each before those inside it, and enters only
/// what `isEntered`. `visit` erases nothing.
inline void walkNest(mlir::Operation *scope,
                     llvm::function_ref<void(mlir::Operation *)> visit) {
  scope->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
    if (op != scope)
      visit(op);
    return op == scope || isEntered(op) ? mlir::WalkResult::advance()
                                        : mlir::WalkResult::skip();
  });
}

/// The ops of type `Op` that `walkNest` visits.
template <typename Op>
llvm::SmallVector<Op> collectInNest(mlir::Operation *scope) {
  llvm::SmallVector<Op> ops;
  walkNest(scope, [&](mlir::Operation *op) {
    if (auto found = mlir::dyn_cast<Op>(op))
      ops.push_back(found);
  });
  return ops;
}

/// The operands of `op`, and the values from outside that its regions use.
inline llvm::SmallVector<mlir::Value> inputsOf(mlir::Operation *op) {
  llvm::SetVector<mlir::Value> inputs(llvm::from_range, op->getOperands());
  mlir::getUsedValuesDefinedAbove(op->getRegions(), inputs);
  return llvm::SmallVector<mlir::Value>(inputs.getArrayRef());
}

} // namespace multiramp

#endif // MULTIRAMP_LIB_IR_WALKS_H
