// Pieces of ramps that are used as values, not as subscripts.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_RAMPS_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_RAMPS_H

#include "passes/FlattenRamps/Analyze/OpKinds.h"
#include "passes/FlattenRamps/Emit/PieceEmitter.h"

namespace multiramp::flatten {

class FlattenContext;

/// The given lanes of `ramp`, wrapped to the integer type `element`.
mlir::Value rampPiece(PieceEmitter &emit, mlir::Operation *ramp,
                      llvm::ArrayRef<LaneId> lanes, mlir::Type element);

/// The given lanes of `op`, made without 64-bit lanes, if it casts a ramp or
/// compares one with a scalar. Otherwise null.
mlir::Value narrowRampUser(FlattenContext &context, mlir::Operation *op,
                           llvm::ArrayRef<LaneId> lanes);

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_RAMPS_H
