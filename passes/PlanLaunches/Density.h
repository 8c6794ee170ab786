// Along which induction variables memory is dense. These are estimates: they
// choose a mapping, and no result depends on them.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_DENSITY_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_DENSITY_H

#include "lib/IR/Elements.h"

#include "mlir/IR/Block.h"
#include "mlir/IR/BuiltinTypes.h"

namespace multiramp::plan {

struct ScalarAccess {
  mlir::TypedValue<mlir::MemRefType> memref;
  llvm::SmallVector<mlir::Value> subscripts;
  bool writes = false;

  int64_t getElementBytes() const { return elementByteSize(memref.getType()); }
  /// About how many elements it moves when `variable` grows by 1.
  double estimateStride(mlir::Value variable) const;
};

/// Nothing if `op` is no load, store or atomic of one element.
std::optional<ScalarAccess> asScalarAccess(mlir::Operation *op);
llvm::SmallVector<ScalarAccess> collectAccesses(mlir::Block &body);

struct Density {
  /// The arguments of the loop's body, from the densest on. Stores decide, then
  /// loads, then the later variable.
  llvm::SmallVector<unsigned> order;
  /// Every access that moves is densest along `order.front()`.
  bool isUnanimous = true;
};

Density findDensity(mlir::Block &body);

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_DENSITY_H
