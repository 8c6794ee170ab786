// Keeps loads that are emitted on demand ahead of the stores that follow them.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_MEMORYORDER_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_MEMORYORDER_H

#include "passes/FlattenRamps/Addresses.h"

#include "llvm/ADT/MapVector.h"

namespace multiramp::flatten {

/// The memory that an op may touch.
struct Footprint {
  /// Null for any memory.
  mlir::Value memref;
  /// Without a start, any part of the memref.
  std::optional<Address> start = std::nullopt;
  int64_t count = 0;
  /// See `AddressMap::family`.
  int family = 0;

  bool mayOverlap(const Footprint &other) const;
};

/// What `op` and the ops in it may write or free, and with `orRead` also read.
llvm::SmallVector<Footprint> footprintsOf(mlir::Operation *op, bool orRead);

/// A piece of a load is emitted when it is first needed, which may be after a
/// later store. Such a piece is moved up, but only as far as it has to be: an
/// update in place still goes load, store, load, store.
class MemoryOrder {
public:
  explicit MemoryOrder(mlir::Operation *root);

  /// Notes that `emitted` does part or all of the work of the input's `origin`.
  void noteWrite(mlir::Operation *emitted, mlir::Operation *origin,
                 const Footprint &footprint);
  void noteRead(mlir::Operation *emitted, mlir::Operation *origin,
                const Footprint &footprint);

  /// Moves each read, with what it needs, before the first write that it must
  /// not see.
  void hoistLateReads();

private:
  struct Write {
    mlir::Operation *op;
    Footprint footprint;
    llvm::SmallVector<mlir::Operation *, 1> lateReads;
  };

  /// The writes to one memref that one op of the input has become.
  struct Writer {
    int originPosition;
    mlir::Value memref;
    std::vector<Write> writes;
  };

  llvm::DenseMap<mlir::Operation *, int> originPositions;
  llvm::MapVector<mlir::Block *, std::vector<Writer>> writers;
};

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_MEMORYORDER_H
