// The sizes and strides of memrefs, as arithmetic on the operands of the ops
// that made them. Unlike a view, that can be proved on and moved out of loops.

#ifndef MULTIRAMP_PASSES_INSERTCHECKS_INSERT_LAYOUTS_H
#define MULTIRAMP_PASSES_INSERTCHECKS_INSERT_LAYOUTS_H

#include "mlir/IR/Builders.h"

namespace multiramp::checks {

/// Where the elements of a memref lie in the buffer behind it.
struct Placement {
  mlir::Value buffer;
  /// The lowest element of the buffer, and how many there are up to its
  /// highest.
  mlir::Value first, count;
  /// In bytes. Null unless a `memref.view` lies between the two.
  mlir::Value shift;
  /// In elements of the memref.
  mlir::Value offset;
  llvm::SmallVector<mlir::Value> strides;
};

/// Emits each value beside the definition of its memref.
class Layouts {
public:
  /// Makes `function` use these sizes in place of its `memref.dim` ops.
  void shareSizes(mlir::Operation *function);

  llvm::SmallVector<mlir::Value> sizesOf(mlir::Value memref);
  Placement placementOf(mlir::Value memref);
  /// Whether a subscript within the sizes of `memref` may leave its buffer.
  bool mayOverhang(mlir::Value memref) const {
    return overhanging.contains(memref);
  }

private:
  mlir::ImplicitLocOpBuilder builderFor(mlir::Value memref);
  llvm::SmallVector<mlir::Value> findSizes(mlir::Value memref);
  Placement placeBuffer(mlir::Value buffer);
  Placement placeView(mlir::Value view, Placement source);

  llvm::DenseMap<mlir::Value, llvm::SmallVector<mlir::Value>> sizes;
  llvm::DenseMap<mlir::Value, Placement> placements;
  /// The op before which the values of a memref go.
  llvm::DenseMap<mlir::Value, mlir::Operation *> cursors;
  llvm::DenseSet<mlir::Value> overhanging;
};

/// The first op on a memref that is unranked, is not strided, or holds no
/// numbers. The front end refuses those.
mlir::Operation *findUncheckable(mlir::Operation *function);

/// How an error names `memref`, escaped for the message of an `mr.check`.
std::string describeArray(mlir::Value memref);

} // namespace multiramp::checks

#endif // MULTIRAMP_PASSES_INSERTCHECKS_INSERT_LAYOUTS_H
