// Reads and writes of consecutive elements.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_MEMORY_DENSEACCESSES_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_MEMORY_DENSEACCESSES_H

#include "passes/FlattenRamps/Analyze/Addresses.h"
#include "passes/FlattenRamps/Emit/Masks.h"

namespace multiramp::flatten {

/// Loads `count` elements for `access`. Inactive lanes are zero.
mlir::Value emitRead(FlattenContext &context, AccessOpInterface access,
                     RowAddress start, size_t count, PieceMask mask);

/// Loads each of `lanes` from wherever its subscripts point.
mlir::Value emitGather(FlattenContext &context, LoadOp load,
                       llvm::ArrayRef<LaneId> lanes);

void emitWrite(FlattenContext &context, AccessOpInterface access,
               RowAddress start, mlir::Value piece, PieceMask mask);

/// Combines the scalars `values` into one element, in order and as one atomic.
void emitAtomic(FlattenContext &context, AccumulateOp op, RowAddress address,
                mlir::ValueRange values, PieceMask mask);

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_MEMORY_DENSEACCESSES_H
