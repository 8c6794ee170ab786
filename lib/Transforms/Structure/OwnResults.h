// A function gives its caller the arrays that it returns. A back end can do so
// without a copy only if it knows, when it allocates an array, that this is a
// result.

#ifndef MULTIRAMP_LIB_TRANSFORMS_STRUCTURE_OWNRESULTS_H
#define MULTIRAMP_LIB_TRANSFORMS_STRUCTURE_OWNRESULTS_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace multiramp {

/// Makes each array that a public function under `root` returns a dense
/// `memref.alloc` of its own, directly in the function's body. Any other array
/// is copied into one. Calls must have been inlined.
mlir::LogicalResult ownResults(mlir::Operation *root);

/// That allocation, for an operand of the function's terminator; or null.
mlir::memref::AllocOp findResultAllocation(mlir::OpOperand &returned);

} // namespace multiramp

#endif // MULTIRAMP_LIB_TRANSFORMS_STRUCTURE_OWNRESULTS_H
