// The mask of one piece, with its uniform part kept as a scalar.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_MASKS_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_MASKS_H

#include "passes/FlattenRamps/Emitter.h"

namespace multiramp::flatten {

class Context;

/// A lane is active if `uniform` holds and so does its lane of `varying`. A
/// part that is null holds everywhere.
struct Mask {
  mlir::Value uniform;
  mlir::Value varying;

  bool isFull() const { return !uniform && !varying; }

  /// A condition for `arith.select`. The mask must not be full.
  mlir::Value asCondition(Emitter &emit) const;
  /// A vector of `count` lanes, or a scalar for one.
  mlir::Value asLanes(Emitter &emit, size_t count) const;
};

/// The given lanes of `mask`, which may be null. Holes are inactive.
Mask maskOf(Context &context, mlir::Value mask, llvm::ArrayRef<Lane> lanes);

/// The positions at which any of `layers` has an active lane.
Mask anyMaskOf(Context &context, mlir::Value mask,
               llvm::ArrayRef<Lanes> layers);

/// Whether the given lanes of `mask` are known to be equal. Emits nothing.
bool isUniform(Context &context, mlir::Value mask, llvm::ArrayRef<Lane> lanes);

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_MASKS_H
