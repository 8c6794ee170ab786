// Which memrefs may share memory.

#ifndef MULTIRAMP_LIB_ANALYSIS_BUFFERS_H
#define MULTIRAMP_LIB_ANALYSIS_BUFFERS_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Value.h"

namespace multiramp {

/// The memref that `view` was made from, through any number of views and casts.
mlir::Value underlyingBuffer(mlir::Value view);

/// False only if a write through one can never be seen through the other. That
/// follows from `llvm.noalias` on an argument, or from a fresh allocation.
bool mayOverlap(mlir::Value lhs, mlir::Value rhs);

/// Whether the type alone shows that different subscripts are different
/// addresses.
bool hasDistinctElements(mlir::MemRefType type);

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_BUFFERS_H
