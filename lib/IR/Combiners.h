// The associative and commutative operations that lanes can be combined with.

#ifndef MULTIRAMP_LIB_IR_COMBINERS_H
#define MULTIRAMP_LIB_IR_COMBINERS_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace multiramp {

using mlir::vector::CombiningKind;

/// Whether `kind` is defined on the scalar or vector `type`.
bool appliesTo(CombiningKind kind, mlir::Type type);

/// The kind of the `arith` op, if it is a combiner.
std::optional<CombiningKind> combiningKindOf(mlir::Operation *op);
std::optional<CombiningKind> combiningKindOf(mlir::arith::AtomicRMWKind kind);
mlir::arith::AtomicRMWKind atomicKindOf(CombiningKind kind, mlir::Type type);

/// The op's flags; none if it takes none.
mlir::arith::FastMathFlags fastMathOf(mlir::Operation *op);

/// `flags` without the promises that fail once an op is reordered or padded.
mlir::arith::FastMathFlags
withoutValuePromises(mlir::arith::FastMathFlags flags);

/// Takes `nsw`, `nuw`, `nnan` and `ninf` off `op`.
void dropValuePromises(mlir::Operation *op);

/// Whether lanes may be combined in any order.
bool isReorderable(CombiningKind kind, mlir::Type type,
                   mlir::arith::FastMathFlags flags);
/// The kind of `op`, if it is a combiner that may be reordered.
std::optional<CombiningKind> reorderableKindOf(mlir::Operation *op);

/// The constant that leaves every value as it is, signed zeros and NaN too, as
/// a scalar or a splat.
mlir::TypedAttr identityOf(CombiningKind kind, mlir::Type type);
mlir::Value createIdentity(mlir::OpBuilder &builder, mlir::Location loc,
                           CombiningKind kind, mlir::Type type);
bool isIdentity(CombiningKind kind, mlir::Value value);

/// `lhs kind rhs`, on scalars or on vectors of one type.
mlir::Value createCombiner(mlir::OpBuilder &builder, mlir::Location loc,
                           CombiningKind kind, mlir::Value lhs, mlir::Value rhs,
                           mlir::arith::FastMathFlags flags);

} // namespace multiramp

#endif // MULTIRAMP_LIB_IR_COMBINERS_H
