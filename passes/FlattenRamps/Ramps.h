// Pieces of ramps that are used as values, not as subscripts.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_RAMPS_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_RAMPS_H

#include "passes/FlattenRamps/Emitter.h"

namespace multiramp::flatten {

class Context;

/// Whether `op` is an `mr.ramp` or a `vector.step`.
bool isRamp(mlir::Operation *op);

/// The given lanes of `ramp`, wrapped to the integer type `element`.
mlir::Value rampPiece(Emitter &emit, mlir::Operation *ramp,
                      llvm::ArrayRef<Lane> lanes, mlir::Type element);

/// The given lanes of `op`, made without 64-bit lanes, if it casts a ramp or
/// compares one with a scalar. Otherwise null.
mlir::Value narrowRampUser(Context &context, mlir::Operation *op,
                           llvm::ArrayRef<Lane> lanes);

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_RAMPS_H
