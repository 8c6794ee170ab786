#include "passes/FlattenRamps/Lanes.h"

#include "mlir/IR/TypeUtilities.h"

#include <bit>

using namespace mlir;

namespace multiramp::flatten {

bool hasLanes(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector && !vector.isScalable() &&
         vector.getElementType().isIntOrIndexOrFloat();
}

int laneCount(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.getNumElements() : 1;
}

ArrayRef<int64_t> shapeOf(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.getShape() : ArrayRef<int64_t>();
}

int laneBits(Type type) {
  Type element = getElementTypeOrSelf(type);
  if (element.isIndex())
    return 64;
  // A mask is as wide as what it selects, which is most often this.
  if (element.isInteger(1))
    return 32;
  return std::bit_ceil(std::max(8U, element.getIntOrFloatBitWidth()));
}

Type pieceType(Type type, size_t count) {
  Type element = getElementTypeOrSelf(type);
  if (count == 1)
    return element;
  return VectorType::get({static_cast<int64_t>(count)}, element);
}

LaneRefs refsTo(Value value, ArrayRef<Lane> lanes) {
  LaneRefs refs;
  refs.reserve(lanes.size());
  for (Lane lane : lanes)
    refs.push_back(lane == hole ? LaneRef{} : LaneRef{value, lane});
  return refs;
}

LaneRefs refsTo(Value value) {
  return refsTo(value, enumerateLanes(laneCount(value.getType()), 1));
}

Lanes lanesOfOneValue(ArrayRef<LaneRef> refs) {
  Lanes lanes;
  for (LaneRef ref : refs) {
    if (ref.value != refs.front().value)
      return {};
    lanes.push_back(ref.lane);
  }
  return lanes;
}

Lanes fillHoles(ArrayRef<Lane> lanes) {
  Lanes filled(lanes);
  Lane nearest = *llvm::find_if(lanes, [](Lane lane) { return lane != hole; });
  for (Lane &lane : filled) {
    if (lane == hole)
      lane = nearest;
    nearest = lane;
  }
  return filled;
}

Lanes laneSteps(ArrayRef<int64_t> shape) {
  Lanes steps(shape.size(), 1);
  for (size_t dim = shape.size(); dim > 1; --dim)
    steps[dim - 2] = steps[dim - 1] * shape[dim - 1];
  return steps;
}

Lanes enumerateLanes(ArrayRef<int64_t> shape, ArrayRef<Lane> steps,
                     Lane first) {
  Lanes lanes{first};
  for (auto [size, step] : llvm::reverse(llvm::zip_equal(shape, steps))) {
    size_t inner = lanes.size();
    lanes.resize(inner * size);
    for (size_t at = inner; at < lanes.size(); ++at)
      lanes[at] = lanes[at - inner] + step;
  }
  return lanes;
}

template <typename T>
static SmallVector<T> movedLast(ArrayRef<T> items, size_t position) {
  SmallVector<T> moved(items);
  if (position < moved.size())
    std::rotate(moved.begin() + position, moved.begin() + position + 1,
                moved.end());
  return moved;
}

Lanes lanesAlong(ArrayRef<int64_t> shape, int dense) {
  return enumerateLanes(movedLast(shape, dense),
                        movedLast<Lane>(laneSteps(shape), dense));
}

SmallVector<Lanes> cutIntoPieces(ArrayRef<int64_t> shape, int dense,
                                 int width) {
  SmallVector<int64_t> sizes = movedLast(shape, dense);
  int64_t rowLength = 1;
  while (!sizes.empty() && 2 * rowLength <= width)
    rowLength *= sizes.pop_back_val();
  Lanes order = lanesAlong(shape, dense);
  SmallVector<Lanes> pieces;
  for (ArrayRef<Lane> row : chunksOf<Lane>(order, rowLength))
    for (ArrayRef<Lane> piece : chunksOf(row, width))
      pieces.emplace_back(piece);
  return pieces;
}

static int lanesIn(int bits, Type type, int maxLanes) {
  unsigned lanes = std::max(1, bits / laneBits(type));
  return std::bit_floor(maxLanes ? std::min<unsigned>(lanes, maxLanes) : lanes);
}

int registerLanes(const Machine &machine, Type type) {
  return lanesIn(machine.vectorBits, type, machine.maxLanes);
}

int widestLanes(const Machine &machine, Type type) {
  return lanesIn(4 * machine.vectorBits, type, machine.maxLanes);
}

int blockLanes(const Machine &machine, Type type) {
  return lanesIn(std::min<int64_t>(machine.vectorBits, 128), type,
                 machine.maxLanes);
}

} // namespace multiramp::flatten
