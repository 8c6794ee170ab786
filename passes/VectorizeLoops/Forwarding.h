// How `scf.for`, `scf.while` and `scf.if` pass values on unchanged.

#ifndef MULTIRAMP_PASSES_VECTORIZELOOPS_FORWARDING_H
#define MULTIRAMP_PASSES_VECTORIZELOOPS_FORWARDING_H

#include "mlir/IR/Value.h"

namespace multiramp::vectorize {

/// The region arguments and results that may receive `use`. None if `use` is
/// no start value and is not yielded.
llvm::SmallVector<mlir::Value, 2> forwardedTo(mlir::OpOperand &use);

} // namespace multiramp::vectorize

#endif // MULTIRAMP_PASSES_VECTORIZELOOPS_FORWARDING_H
