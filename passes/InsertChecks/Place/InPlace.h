// What a check needs if it stays beside its op.

#ifndef MULTIRAMP_PASSES_INSERTCHECKS_PLACE_INPLACE_H
#define MULTIRAMP_PASSES_INSERTCHECKS_PLACE_INPLACE_H

#include "multiramp/IR/LaunchOps.h"

namespace multiramp::checks {

/// Takes the flags that make poison off the arithmetic behind values, so that
/// no later pass reasons its way past a check of them.
class PromiseDropper {
public:
  void dropBehind(mlir::ValueRange values);

private:
  llvm::DenseSet<mlir::Value> done;
};

/// If the subscript of `check` is a narrower integer, compares it in 32 bits.
void narrowComparison(CheckOp check);

/// Marks `op` if it is an access, and otherwise the accesses through it.
void markGuarded(mlir::Operation *op);

} // namespace multiramp::checks

#endif // MULTIRAMP_PASSES_INSERTCHECKS_PLACE_INPLACE_H
