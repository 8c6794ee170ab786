// Which allocations fit in a GPU kernel, where there is no allocator. A small
// buffer is private to its work-item. For any other, the host allocates a slice
// for each work-item.

#ifndef MULTIRAMP_LIB_ANALYSIS_ALLOCATIONS_H
#define MULTIRAMP_LIB_ANALYSIS_ALLOCATIONS_H

#include "mlir/IR/Operation.h"

namespace multiramp {

bool isAllocation(mlir::Operation *op);
bool isSmallAllocation(mlir::Operation *allocation);

/// Whether a loop or branch passes `buffer`, or a view of it, on. If not, the
/// same memory can serve each execution of its allocation.
bool outlivesBlock(mlir::Value buffer);

/// Whether everything that `op` allocates can be private.
bool allocatesOnlyPrivately(mlir::Operation *op);

/// Whether `loop` launches no kernel itself, and everything that it allocates
/// has one size in all iterations.
bool fitsInKernel(mlir::Operation *loop);

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_ALLOCATIONS_H
