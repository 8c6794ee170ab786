#ifndef MULTIRAMP_PASSES_VECTORIZELOOPS_EMIT_LANESPACE_H
#define MULTIRAMP_PASSES_VECTORIZELOOPS_EMIT_LANESPACE_H

#include "lib/Analysis/Variation.h"
#include "lib/IR/Combiners.h"
#include "lib/Ramp/Shape.h"

namespace multiramp::vectorize {

/// A vector with one dimension for each of `dims`, or a scalar for none.
struct LaneValue {
  mlir::Value value;
  DimSet dims = 0;
};

/// The lanes that exist at a place in the vector code, and which are active.
///
/// Code runs only while some lane is active. So a value that no lane varies is
/// one that the scalar program computes too, and needs no mask. Inactive lanes
/// may hold poison, which is why masks are combined by `select`.
class LaneSpace {
public:
  explicit LaneSpace(mlir::OpBuilder &builder) : builder(&builder) {}

  /// With one more dimension, which goes into shapes by its `rank`. One of a
  /// single lane is left out of them.
  LaneSpace with(DimSet dim, int64_t lanes, size_t rank) const;
  /// With only those lanes active for which `condition` holds.
  LaneSpace where(LaneValue condition) const;

  DimSet all() const;
  Shape shapeOf(DimSet dims) const;
  mlir::Type typeOf(DimSet dims, mlir::Type element) const;
  /// The permutation that puts `dims` in the order of their loops.
  Shape loopOrder(DimSet dims) const;
  /// Each of `dims` alone, in the order of a shape.
  llvm::SmallVector<DimSet> split(DimSet dims) const;

  /// `first`, `first + 1`, and so on along `dim`.
  LaneValue count(mlir::Value first, DimSet dim) const;
  /// Repeats `value` along the rest of `dims`.
  mlir::Value spread(LaneValue value, DimSet dims) const;
  /// `size` lanes along `dim`. A single one loses the dimension.
  mlir::Value slice(LaneValue value, DimSet dim, int64_t first,
                    int64_t size) const;
  /// Combines `value` onto `start`, along the dimensions that `start` lacks.
  mlir::Value reduce(CombiningKind kind, LaneValue value, LaneValue start,
                     mlir::arith::FastMathFlags flags = {}) const;
  /// The scalar `i1` that says whether `condition` holds anywhere.
  mlir::Value any(LaneValue condition) const;

  bool isMasked() const { return !factors.empty(); }
  /// Over `dims`, whether any active lane has those coordinates. Null if all
  /// do.
  mlir::Value maskOver(DimSet dims) const;
  /// The part of the mask that the last `where` changed.
  LaneValue newestFactor() const { return factors.back(); }
  /// `value` in the active lanes, and the scalar `otherwise` in the rest.
  mlir::Value whereActive(LaneValue value, mlir::Value otherwise) const;

private:
  struct Dim {
    DimSet bit;
    int64_t lanes;
    size_t rank;
  };

  /// The conjunction of the factors that touch `dims`; null if none does.
  LaneValue factorsTouching(DimSet dims) const;
  LaneValue both(LaneValue first, LaneValue second) const;

  mlir::OpBuilder *builder;
  /// In the order of a shape.
  llvm::SmallVector<Dim, 4> dims;
  /// The mask is the conjunction of these, which share no dimension.
  llvm::SmallVector<LaneValue, 2> factors;
};

} // namespace multiramp::vectorize

#endif // MULTIRAMP_PASSES_VECTORIZELOOPS_EMIT_LANESPACE_H
