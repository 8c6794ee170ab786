// How loops and branches pass values on unchanged. Upstream's successor regions
// leave out the edges that a constant bound rules out, but the types along
// those edges must still agree.

#ifndef MULTIRAMP_LIB_IR_FORWARDING_H
#define MULTIRAMP_LIB_IR_FORWARDING_H

#include "mlir/IR/Value.h"

namespace multiramp {

/// The region arguments and results that may receive `use`. None if `use` is
/// no start value and is not yielded.
llvm::SmallVector<mlir::Value, 2> forwardedTo(mlir::OpOperand &use);

} // namespace multiramp

#endif // MULTIRAMP_LIB_IR_FORWARDING_H
