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
  // A mask is as wide as the values that it selects, most often 32 bits.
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

LaneRefs refsTo(Value value, ArrayRef<LaneId> lanes) {
  LaneRefs refs;
  refs.reserve(lanes.size());
  for (LaneId lane : lanes)
    refs.push_back(lane == hole ? LaneRef{} : LaneRef{value, lane});
  return refs;
}

LaneRefs refsTo(Value value) {
  return refsTo(value, enumerateLanes(laneCount(value.getType()), 1));
}

LaneList lanesOfOneValue(ArrayRef<LaneRef> refs) {
  LaneList lanes;
  for (LaneRef ref : refs) {
    if (ref.value != refs.front().value)
      return {};
    lanes.push_back(ref.lane);
  }
  return lanes;
}

LaneList fillHoles(ArrayRef<LaneId> lanes) {
  LaneList filled(lanes);
  LaneId nearest =
      *llvm::find_if(lanes, [](LaneId lane) { return lane != hole; });
  for (LaneId &lane : filled) {
    if (lane == hole)
      lane = nearest;
    nearest = lane;
  }
  return filled;
}

/// The dimensions of `shape`, with `dense` moved to the end.
static Shape orderAlong(ArrayRef<int64_t> shape, int dense) {
  Shape order = llvm::to_vector<4>(llvm::seq<int64_t>(std::ssize(shape)));
  if (dense < std::ssize(order))
    std::rotate(order.begin() + dense, order.begin() + dense + 1, order.end());
  return order;
}

LaneList lanesAlong(ArrayRef<int64_t> shape, int dense) {
  return shuffleToReorder(shape, orderAlong(shape, dense));
}

SmallVector<LaneList> cutIntoPieces(ArrayRef<int64_t> shape, int dense,
                                    int width) {
  Shape dims = orderAlong(shape, dense);
  int64_t rowLength = 1;
  while (!dims.empty() && 2 * rowLength <= width)
    rowLength *= shape[dims.pop_back_val()];
  LaneList order = lanesAlong(shape, dense);
  SmallVector<LaneList> pieces;
  for (ArrayRef<LaneId> row : chunksOf<LaneId>(order, rowLength))
    for (ArrayRef<LaneId> piece : chunksOf(row, width))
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
