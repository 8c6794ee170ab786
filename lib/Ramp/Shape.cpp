#include "lib/Ramp/Shape.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace multiramp;
using llvm::ArrayRef;

int64_t multiramp::countLanes(ArrayRef<int64_t> shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1},
                         std::multiplies());
}

llvm::FailureOr<Shape> multiramp::commonRefinement(ArrayRef<int64_t> lhs,
                                                   ArrayRef<int64_t> rhs) {
  if (countLanes(lhs) != countLanes(rhs))
    return llvm::failure();
  // Each shape has a boundary at each product of its leading dimensions. The
  // boundaries of both shapes together form a shape if each divides the next.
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

LaneList multiramp::laneSteps(ArrayRef<int64_t> shape) {
  LaneList steps(shape.size(), 1);
  for (size_t dim = shape.size(); dim > 1; --dim)
    steps[dim - 2] = steps[dim - 1] * shape[dim - 1];
  return steps;
}

LaneList multiramp::enumerateLanes(ArrayRef<int64_t> shape,
                                   ArrayRef<LaneId> steps, LaneId first) {
  LaneList lanes{first};
  for (auto [size, step] : llvm::reverse(llvm::zip_equal(shape, steps))) {
    size_t inner = lanes.size();
    lanes.resize(inner * size);
    for (size_t at = inner; at < lanes.size(); ++at)
      lanes[at] = lanes[at - inner] + step;
  }
  return lanes;
}

LaneList multiramp::shuffleToReorder(ArrayRef<int64_t> shape,
                                     ArrayRef<int64_t> order) {
  LaneList sourceSteps = laneSteps(shape), steps;
  Shape sizes;
  for (int64_t dim : order) {
    sizes.push_back(shape[dim]);
    steps.push_back(sourceSteps[dim]);
  }
  return enumerateLanes(sizes, steps);
}

LaneList multiramp::shuffleToRestore(ArrayRef<int64_t> shape,
                                     ArrayRef<int64_t> order) {
  Shape reordered;
  for (int64_t dim : order)
    reordered.push_back(shape[dim]);
  return shuffleToReorder(reordered, inversePermutation(order));
}

LaneList multiramp::shuffleToSlice(ArrayRef<int64_t> shape,
                                   FixedCoordinates fixed) {
  LaneList steps = laneSteps(shape);
  Shape sizes(shape);
  LaneId first = 0;
  for (auto [size, step, coordinate] : llvm::zip_equal(sizes, steps, fixed)) {
    first += coordinate.value_or(0) * step;
    size = coordinate ? 1 : size;
  }
  return enumerateLanes(sizes, steps, first);
}

LaneList multiramp::shuffleToBroadcast(ArrayRef<int64_t> from,
                                       ArrayRef<int64_t> to) {
  LaneList steps = laneSteps(from);
  for (auto [size, step] : llvm::zip_equal(from, steps))
    step = size == 1 ? 0 : step;
  return enumerateLanes(to, steps);
}
