// Keeps loads that are emitted on demand ahead of the stores that follow them.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_MEMORY_MEMORYORDER_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_MEMORY_MEMORYORDER_H

#include "passes/FlattenRamps/Analyze/TouchedMemory.h"

#include "llvm/ADT/MapVector.h"

namespace multiramp::flatten {

/// A piece of a load is emitted when it is first needed, which may be after a
/// later store. Such a piece is moved up, but only as far as it has to be: an
/// update in place still goes load, store, load, store.
class MemoryOrder {
public:
  explicit MemoryOrder(mlir::Operation *root);

  /// Notes that `emitted` does part or all of the work of the input's `origin`.
  void noteWrite(mlir::Operation *emitted, mlir::Operation *origin,
                 const TouchedMemory &touched);
  void noteRead(mlir::Operation *emitted, mlir::Operation *origin,
                const TouchedMemory &touched);

  /// Moves each read, with what it needs, before the first write that it must
  /// not see.
  void hoistLateReads();

private:
  struct Write {
    mlir::Operation *op;
    TouchedMemory touched;
    llvm::SmallVector<mlir::Operation *, 1> lateReads;
  };

  /// The writes to one memref that one op of the input has become.
  struct WritesOfOp {
    int originPosition;
    mlir::Value memref;
    std::vector<Write> writes;
  };

  llvm::DenseMap<mlir::Operation *, int> originPositions;
  llvm::MapVector<mlir::Block *, std::vector<WritesOfOp>> writers;
};

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_MEMORY_MEMORYORDER_H
