// The mask of one piece, with its uniform part kept as a scalar.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_MASKS_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_MASKS_H

#include "passes/FlattenRamps/Emit/PieceEmitter.h"

namespace multiramp::flatten {

class FlattenContext;

/// A lane is active if `uniform` holds and so does its lane of `varying`. A
/// part that is null holds everywhere.
struct PieceMask {
  mlir::Value uniform;
  mlir::Value varying;

  bool isFull() const { return !uniform && !varying; }

  /// A condition for `arith.select`. The mask must not be full.
  mlir::Value asCondition(PieceEmitter &emit) const;
  /// A vector of `count` lanes, or a scalar for one.
  mlir::Value asLanes(PieceEmitter &emit, size_t count) const;
};

/// The given lanes of `mask`, which may be null. Holes are inactive.
PieceMask maskOf(FlattenContext &context, mlir::Value mask,
                 llvm::ArrayRef<LaneId> lanes);

/// The positions at which any of `layers` has an active lane.
PieceMask anyMaskOf(FlattenContext &context, mlir::Value mask,
                    llvm::ArrayRef<LaneList> layers);

/// Whether the given lanes of `mask` are known to be equal. Emits nothing.
bool isUniform(FlattenContext &context, mlir::Value mask,
               llvm::ArrayRef<LaneId> lanes);

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_MASKS_H
