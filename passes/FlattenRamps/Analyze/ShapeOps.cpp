#include "passes/FlattenRamps/Analyze/ShapeOps.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace multiramp::flatten {

static ArrayRef<int64_t> shapeOf(Value value) {
  return shapeOf(value.getType());
}

/// The lanes of `whole` in the box of shape `box`, which spans its last
/// dimensions, and whose corner has the leading coordinates `corner`. A poison
/// coordinate may stand for any.
static LaneList lanesInBox(Value whole, ArrayRef<int64_t> corner,
                           ArrayRef<int64_t> box) {
  LaneList steps = laneSteps(shapeOf(whole));
  LaneId first = 0;
  for (auto [coordinate, step] : llvm::zip(corner, steps))
    first += std::max<int64_t>(coordinate, 0) * step;
  return enumerateLanes(box, ArrayRef(steps).take_back(box.size()), first);
}

static LaneRefs extracted(Value whole, ArrayRef<int64_t> corner, Value part) {
  return refsTo(whole, lanesInBox(whole, corner, shapeOf(part)));
}

static LaneRefs inserted(Value whole, ArrayRef<int64_t> corner, Value part) {
  LaneRefs refs = refsTo(whole);
  LaneList box = lanesInBox(whole, corner, shapeOf(part));
  for (auto [lane, target] : llvm::enumerate(box))
    refs[target] = {part, static_cast<LaneId>(lane)};
  return refs;
}

static LaneRefs originsOf(vector::BroadcastOp op) {
  ArrayRef<int64_t> from = shapeOf(op.getSource()), to = shapeOf(op);
  Shape padded(to.size() - from.size(), 1);
  llvm::append_range(padded, from);
  return refsTo(op.getSource(), shuffleToBroadcast(padded, to));
}

static LaneRefs originsOf(vector::TransposeOp op) {
  return refsTo(op.getVector(),
                shuffleToReorder(shapeOf(op.getVector()), op.getPermutation()));
}

static LaneRefs originsOf(vector::ShapeCastOp op) {
  return refsTo(op.getSource());
}

static LaneRefs originsOf(vector::ExtractOp op) {
  if (op.hasDynamicPosition())
    return {};
  return extracted(op.getSource(), op.getStaticPosition(), op);
}

static LaneRefs originsOf(vector::InsertOp op) {
  if (op.hasDynamicPosition())
    return {};
  return inserted(op.getDest(), op.getStaticPosition(), op.getValueToStore());
}

static LaneRefs originsOf(vector::ExtractStridedSliceOp op) {
  return extracted(op.getSource(), getI64SubArray(op.getOffsets()), op);
}

static LaneRefs originsOf(vector::InsertStridedSliceOp op) {
  return inserted(op.getDest(), getI64SubArray(op.getOffsets()),
                  op.getValueToStore());
}

static LaneRefs originsOf(vector::ShuffleOp op) {
  LaneRefs both = refsTo(op.getV1()), refs;
  llvm::append_range(both, refsTo(op.getV2()));
  size_t rowLength = laneSteps(shapeOf(op)).front();
  for (int64_t row : op.getMask())
    llvm::append_range(
        refs,
        ArrayRef(both).slice(std::max<int64_t>(row, 0) * rowLength, rowLength));
  return refs;
}

static LaneRefs originsOf(vector::FromElementsOp op) {
  LaneRefs refs;
  for (Value element : op.getElements())
    refs.push_back({element, 0});
  return refs;
}

static LaneRefs originsOf(vector::InterleaveOp op) {
  LaneRefs refs;
  for (LaneId lane = 0; lane < laneCount(op.getLhs().getType()); ++lane)
    refs.append({{op.getLhs(), lane}, {op.getRhs(), lane}});
  return refs;
}

void ShapeOps::analyze(Operation *op) {
  auto isUnsupported = [](Type type) {
    return !hasLanes(type) && !type.isIntOrIndexOrFloat();
  };
  if (llvm::any_of(op->getOperandTypes(), isUnsupported) ||
      llvm::any_of(op->getResultTypes(), isUnsupported))
    return;
  auto record = [&](Value result, ArrayRef<LaneRef> refs) {
    if (!refs.empty())
      origins.try_emplace(result, resolve(refs));
  };
  llvm::TypeSwitch<Operation *>(op)
      .Case<vector::BroadcastOp, vector::TransposeOp, vector::ShapeCastOp,
            vector::ExtractOp, vector::InsertOp, vector::ExtractStridedSliceOp,
            vector::InsertStridedSliceOp, vector::ShuffleOp,
            vector::FromElementsOp, vector::InterleaveOp>(
          [&](auto shapeOp) { record(op->getResult(0), originsOf(shapeOp)); })
      .Case([&](vector::DeinterleaveOp) {
        for (OpResult half : op->getResults())
          record(half, refsTo(op->getOperand(0),
                              enumerateLanes(laneCount(half.getType()), 2,
                                             half.getResultNumber())));
      })
      .Case([&](vector::ToElementsOp) {
        for (OpResult element : op->getResults())
          record(element,
                 LaneRef{op->getOperand(0), LaneId(element.getResultNumber())});
      });
}

LaneRef ShapeOps::resolve(LaneRef ref) const {
  auto known = origins.find(ref.value);
  return known == origins.end() ? ref : known->second[ref.lane];
}

LaneRefs ShapeOps::resolve(ArrayRef<LaneRef> refs) const {
  LaneRefs resolved(refs);
  for (LaneRef &ref : resolved)
    ref = resolve(ref);
  return resolved;
}

} // namespace multiramp::flatten
