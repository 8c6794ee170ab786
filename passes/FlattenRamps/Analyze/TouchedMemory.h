// Which memory an op reads or writes, and whether two such parts overlap.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_ANALYZE_TOUCHEDMEMORY_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_ANALYZE_TOUCHEDMEMORY_H

#include "passes/FlattenRamps/Analyze/Addresses.h"

namespace multiramp::flatten {

/// The memory that an op may touch.
struct TouchedMemory {
  /// Null for any memory.
  mlir::Value memref;
  /// Without a start, any part of the memref.
  std::optional<RowAddress> start = std::nullopt;
  int64_t count = 0;
  /// See `AddressMap::family`.
  int family = 0;

  bool mayOverlap(const TouchedMemory &other) const;
};

/// What `op` and the ops in it may write or free, and with `orRead` also read.
llvm::SmallVector<TouchedMemory> memoryTouchedBy(mlir::Operation *op,
                                                 bool orRead);

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_ANALYZE_TOUCHEDMEMORY_H
