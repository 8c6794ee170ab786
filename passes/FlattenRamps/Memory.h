// Reads and writes of consecutive elements.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_MEMORY_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_MEMORY_H

#include "passes/FlattenRamps/Addresses.h"
#include "passes/FlattenRamps/Masks.h"

namespace multiramp::flatten {

/// Loads `count` elements for `access`. Inactive lanes are zero.
mlir::Value emitRead(Context &context, AccessOpInterface access, Address start,
                     size_t count, Mask mask);

/// Loads each of `lanes` from wherever its subscripts point.
mlir::Value emitGather(Context &context, LoadOp load,
                       llvm::ArrayRef<Lane> lanes);

void emitWrite(Context &context, AccessOpInterface access, Address start,
               mlir::Value piece, Mask mask);

/// Combines the scalar `value` into one element, atomically.
void emitAtomic(Context &context, AccumulateOp op, Address address,
                mlir::Value value, Mask mask);

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_MEMORY_H
