#ifndef MULTIRAMP_LIB_ANALYSIS_MEMREFEXTENT_H
#define MULTIRAMP_LIB_ANALYSIS_MEMREFEXTENT_H

#include "mlir/IR/Builders.h"

namespace multiramp {

/// The elements from the lowest address of a memref to its highest. Strides may
/// be negative, so the lowest need not be `memref[0, ..., 0]`.
struct MemRefExtent {
  /// The distance of `memref[0, ..., 0]` from the start of its allocation.
  mlir::Value offset;
  /// The distance of the lowest element from `memref[0, ..., 0]`.
  mlir::Value first;
  /// 0 for an empty memref.
  mlir::Value count;

  /// Emits what the type does not give as constants. The layout is strided.
  static MemRefExtent build(mlir::ImplicitLocOpBuilder &b, mlir::Value memref);
};

} // namespace multiramp

#endif // MULTIRAMP_LIB_ANALYSIS_MEMREFEXTENT_H
