// Lane shapes and permutations. Lanes are numbered in row-major order.

#ifndef MULTIRAMP_LIB_RAMP_SHAPE_H
#define MULTIRAMP_LIB_RAMP_SHAPE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/LogicalResult.h"

#include <optional>

namespace multiramp {

using Shape = llvm::SmallVector<int64_t, 4>;

/// A row-major position in a vector. A scalar has the one lane 0.
using LaneId = int;
using LaneList = llvm::SmallVector<LaneId, 16>;

/// For each dimension, the coordinate that a slice fixes, or nothing if the
/// slice keeps the dimension.
using FixedCoordinates = llvm::ArrayRef<std::optional<int64_t>>;

int64_t countLanes(llvm::ArrayRef<int64_t> shape);

/// The coarsest shape that splits the dimensions of both, with no dimension of
/// size 1: 4x2x2 for 4x4 and 8x2. There is none for 2x3 and 3x2.
llvm::FailureOr<Shape> commonRefinement(llvm::ArrayRef<int64_t> lhs,
                                        llvm::ArrayRef<int64_t> rhs);

Shape inversePermutation(llvm::ArrayRef<int64_t> permutation);

/// How far the lane moves with one step along each dimension.
LaneList laneSteps(llvm::ArrayRef<int64_t> shape);

/// `first + Σ c[k] * steps[k]` for each coordinate `c`, in row-major order.
LaneList enumerateLanes(llvm::ArrayRef<int64_t> shape,
                        llvm::ArrayRef<LaneId> steps, LaneId first = 0);

/// The shuffle that takes a value of `shape` to the one whose dimension k is
/// dimension `order[k]`: lane i of the result is lane `indices[i]` of the
/// source.
LaneList shuffleToReorder(llvm::ArrayRef<int64_t> shape,
                          llvm::ArrayRef<int64_t> order);

/// The shuffle that takes that reordered value back to `shape`.
LaneList shuffleToRestore(llvm::ArrayRef<int64_t> shape,
                          llvm::ArrayRef<int64_t> order);

/// The shuffle that takes a value of `shape` to a slice of it.
LaneList shuffleToSlice(llvm::ArrayRef<int64_t> shape, FixedCoordinates fixed);

/// The shuffle that broadcasts the dimensions of size 1 in `from` to their
/// sizes in `to`. Both shapes have the same rank.
LaneList shuffleToBroadcast(llvm::ArrayRef<int64_t> from,
                            llvm::ArrayRef<int64_t> to);

} // namespace multiramp

#endif // MULTIRAMP_LIB_RAMP_SHAPE_H
