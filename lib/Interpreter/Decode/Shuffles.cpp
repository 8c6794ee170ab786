// The vector ops that only move lanes. Nearly all are one permutation.

#include "lib/Interpreter/Decode/Idioms.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

namespace multiramp::interp {

static Shape shapeOf(Value value) {
  auto type = dyn_cast<VectorType>(value.getType());
  return type ? type.getShape() : Shape();
}

/// How many lanes apart the neighbours along each dimension are.
static SmallVector<int64_t> stridesOf(Value value) {
  return computeStrides(shapeOf(value));
}

static SmallVector<int64_t> integersOf(ArrayAttr array) {
  return llvm::map_to_vector(array.getAsRange<IntegerAttr>(),
                             [](IntegerAttr k) { return k.getInt(); });
}

/// The lane at `offsets`, which may leave out inner dimensions.
static Slot laneAt(Value vector, Shape offsets) {
  SmallVector<int64_t> strides = stridesOf(vector);
  return std::inner_product(offsets.begin(), offsets.end(), strides.begin(),
                            int64_t{0});
}

static void defineStrided(Decoder &d, Value result, Slot first, Shape strides) {
  d.bind(result, d.permute(enumerateRamp(first, shapeOf(result), strides)));
}

static void decodeBroadcast(Decoder &d, vector::BroadcastOp op) {
  SmallVector<int64_t> strides = stridesOf(op.getSource());
  for (auto [stride, size] : llvm::zip(strides, shapeOf(op.getSource())))
    stride = size == 1 ? 0 : stride;
  strides.insert(strides.begin(), shapeOf(op).size() - strides.size(), 0);
  defineStrided(d, op, d.slotOf(op.getSource()), strides);
}

static void decodeTranspose(Decoder &d, vector::TransposeOp op) {
  defineStrided(
      d, op, d.slotOf(op.getVector()),
      applyPermutation(stridesOf(op.getVector()), op.getPermutation()));
}

static void decodeExtractSlice(Decoder &d, vector::ExtractStridedSliceOp op) {
  Value source = op.getSource();
  defineStrided(d, op,
                d.slotOf(source) + laneAt(source, integersOf(op.getOffsets())),
                stridesOf(source));
}

/// Defines `result` as `dest`, with `part` written from lane `first` on.
static void defineOverlay(Decoder &d, Value result, Value dest, Value part,
                          Slot first) {
  SmallVector<int64_t> strides = stridesOf(dest);
  std::vector<Slot> lanes = d.laneSlots(dest);
  Slot source = d.slotOf(part);
  for (Slot lane :
       enumerateRamp(first, shapeOf(part),
                     Shape(strides).take_back(shapeOf(part).size())))
    lanes[lane] = source++;
  d.bind(result, d.permute(std::move(lanes)));
}

static void decodeInsertSlice(Decoder &d, vector::InsertStridedSliceOp op) {
  defineOverlay(d, op, op.getDest(), op.getValueToStore(),
                laneAt(op.getDest(), integersOf(op.getOffsets())));
}

/// The number of the lane at `position`, or poison if that is out of bounds.
static Slot findLane(Decoder &d, Value vector,
                     ArrayRef<OpFoldResult> position) {
  Slot lane = d.constant(0);
  for (auto [index, size, stride] :
       llvm::zip(position, shapeOf(vector), stridesOf(vector))) {
    Slot slot = d.indexSlot(index);
    Slot isInside = d.compare(Less, slot, d.constant(size), 1, Unsigned);
    Slot moved = d.add(lane, d.multiply(slot, d.constant(stride)));
    lane = d.select(isInside, moved, d.poison(1));
  }
  return lane;
}

/// A negative entry is dynamic, or stands for poison.
static bool isFixed(Shape position) {
  return llvm::all_of(position, [](int64_t index) { return index >= 0; });
}

static void decodeExtract(Decoder &d, vector::ExtractOp op) {
  Value source = op.getSource();
  if (isFixed(op.getStaticPosition()))
    return d.bind(op,
                  d.slotOf(source) + laneAt(source, op.getStaticPosition()));
  d.bind(op, d.produce({.handler = handlers::extractAt,
                        .a = d.slotOf(source),
                        .b = findLane(d, source, op.getMixedPosition()),
                        .lanes = lanesOf(op.getType())}));
}

static void decodeInsert(Decoder &d, vector::InsertOp op) {
  Value part = op.getValueToStore();
  if (isFixed(op.getStaticPosition()))
    return defineOverlay(d, op, op.getDest(), part,
                         laneAt(op.getDest(), op.getStaticPosition()));
  Slot result = d.define(op.getResult());
  d.assign(result, d.laneSlots(op.getDest()));
  d.emit({.handler = handlers::insertAt,
          .result = result,
          .a = d.slotOf(part),
          .b = findLane(d, op.getDest(), op.getMixedPosition()),
          .lanes = lanesOf(part.getType()),
          .immediate = lanesOf(op.getType())});
}

static void decodeShuffle(Decoder &d, vector::ShuffleOp op) {
  std::vector<Slot> sources = d.laneSlots(op.getOperands());
  size_t rowLanes = lanesOf(op.getType()) / op.getMask().size();
  Slot poison = isFixed(op.getMask()) ? kNoSlot : d.poison(1);
  std::vector<Slot> lanes;
  for (int64_t row : op.getMask())
    for (size_t k = 0; k < rowLanes; ++k)
      lanes.push_back(row < 0 ? poison : sources[(row * rowLanes) + k]);
  d.bind(op, d.permute(std::move(lanes)));
}

static void decodeInterleave(Decoder &d, vector::InterleaveOp op) {
  int64_t lanes = lanesOf(op.getLhs().getType());
  int64_t lhs = d.slotOf(op.getLhs());
  int64_t rhs = d.slotOf(op.getRhs());
  d.bind(op, d.permute(enumerateRamp<Slot>(lhs, {lanes, 2}, {1, rhs - lhs})));
}

static void decodeDeinterleave(Decoder &d, vector::DeinterleaveOp op) {
  int64_t lanes = lanesOf(op.getRes1().getType());
  d.bind(op.getResults(), d.permute(enumerateRamp(d.slotOf(op.getSource()),
                                                  {2, lanes}, {1, 2})));
}

static void decodeFromElements(Decoder &d, vector::FromElementsOp op) {
  d.bind(op, d.permute(d.laneSlots(op.getElements())));
}

static void decodeToElements(Decoder &d, vector::ToElementsOp op) {
  d.bind(op.getResults(), d.slotOf(op.getSource()));
}

static void decodeBitcast(Decoder &d, vector::BitCastOp op) {
  d.bind(op, d.produce({.handler = handlers::repack,
                        .a = d.slotOf(op.getSource()),
                        .lanes = lanesOf(op.getType()),
                        .type = elementOf(op.getSource().getType()),
                        .resultType = elementOf(op.getType())}));
}

void addShuffleOps(OpTable &table) {
  table.addAll(decodeBroadcast, decodeTranspose, decodeExtractSlice,
               decodeInsertSlice, decodeExtract, decodeInsert, decodeShuffle,
               decodeInterleave, decodeDeinterleave, decodeFromElements,
               decodeToElements, decodeBitcast,
               decodeAlias<vector::ShapeCastOp>);
}

} // namespace multiramp::interp
