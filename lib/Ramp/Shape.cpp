#include "lib/Ramp/Shape.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace multiramp;
using llvm::ArrayRef;
using llvm::SmallVector;

int64_t multiramp::countLanes(ArrayRef<int64_t> shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1},
                         std::multiplies());
}

llvm::FailureOr<Shape> multiramp::commonRefinement(ArrayRef<int64_t> lhs,
                                                   ArrayRef<int64_t> rhs) {
  if (countLanes(lhs) != countLanes(rhs))
    return llvm::failure();
  // Each shape cuts the lanes at the products of its leading dimensions. The
  // cuts of both make a shape if each divides the next.
  Shape cuts;
  for (ArrayRef<int64_t> shape : {lhs, rhs})
    std::partial_sum(shape.begin(), shape.end(), std::back_inserter(cuts),
                     std::multiplies());
  llvm::sort(cuts);
  Shape refined;
  int64_t previous = 1;
  for (int64_t cut : cuts) {
    if (cut % previous != 0)
      return llvm::failure();
    if (cut != previous)
      refined.push_back(cut / previous);
    previous = cut;
  }
  return refined;
}

Shape multiramp::inversePermutation(ArrayRef<int64_t> permutation) {
  Shape inverse(permutation.size());
  for (auto [position, source] : llvm::enumerate(permutation))
    inverse[source] = position;
  return inverse;
}

static int64_t distanceAlong(ArrayRef<int64_t> shape, size_t dim) {
  return countLanes(shape.drop_front(dim + 1));
}

/// Gives `indices` a new innermost dimension.
static void extend(SmallVector<int64_t> &indices, int64_t lanes,
                   int64_t distance) {
  SmallVector<int64_t> extended;
  extended.reserve(indices.size() * lanes);
  for (int64_t index : indices)
    for (int64_t lane = 0; lane < lanes; ++lane)
      extended.push_back(index + lane * distance);
  indices = std::move(extended);
}

SmallVector<int64_t> multiramp::shuffleToReorder(ArrayRef<int64_t> shape,
                                                 ArrayRef<int64_t> order) {
  SmallVector<int64_t> indices{0};
  for (int64_t dim : order)
    extend(indices, shape[dim], distanceAlong(shape, dim));
  return indices;
}

SmallVector<int64_t> multiramp::shuffleToRestore(ArrayRef<int64_t> shape,
                                                 ArrayRef<int64_t> order) {
  return inversePermutation(shuffleToReorder(shape, order));
}

SmallVector<int64_t> multiramp::shuffleToSlice(ArrayRef<int64_t> shape,
                                               FixedCoordinates fixed) {
  SmallVector<int64_t> indices{0};
  for (auto [dim, coordinate] : llvm::enumerate(fixed)) {
    int64_t distance = distanceAlong(shape, dim);
    for (int64_t &index : indices)
      index += coordinate.value_or(0) * distance;
    if (!coordinate)
      extend(indices, shape[dim], distance);
  }
  return indices;
}

SmallVector<int64_t> multiramp::shuffleToBroadcast(ArrayRef<int64_t> from,
                                                   ArrayRef<int64_t> to) {
  SmallVector<int64_t> indices{0};
  for (auto [dim, lanes] : llvm::enumerate(to))
    extend(indices, lanes, from[dim] == 1 ? 0 : distanceAlong(from, dim));
  return indices;
}
