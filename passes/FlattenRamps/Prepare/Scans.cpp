// Expands `mr.scan` into shuffles and elementwise ops.

#include "passes/FlattenRamps/Prepare/Prepare.h"

#include "lib/IR/Combiners.h"
#include "passes/FlattenRamps/Lanes.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;

namespace multiramp::flatten {
namespace {

struct Scanned {
  Value lanes, total;
};

class ScanExpansion {
public:
  ScanExpansion(ScanOp scan, const Machine &machine)
      : b(scan.getLoc(), scan), scan(scan), machine(machine) {}

  Scanned expand();

private:
  Value combine(Value lhs, Value rhs) {
    return createCombiner(b, b.getLoc(), scan.getKind(), lhs, rhs,
                          withoutValuePromises(scan.getFastmath()));
  }
  Value splat(Value scalar, Type type) {
    return vector::BroadcastOp::create(b, type, scalar);
  }
  Value lastLane(Value row) {
    return vector::ExtractOp::create(b, row, laneCount(row.getType()) - 1);
  }
  Value concatenate(ArrayRef<Value> parts);
  Value stack(ArrayRef<Value> slices);
  Value combineWithEarlier(Value row, function_ref<LaneId(LaneId)> partnerOf);
  Value scanRegister(Value row);
  Scanned scanRow(Value row, Value start);
  Scanned scanRows(Value value, Value start);
  Scanned scanSliceBySlice();

  ImplicitLocOpBuilder b;
  ScanOp scan;
  const Machine &machine;
};

} // namespace

/// Joins vectors along their first dimension.
Value ScanExpansion::concatenate(ArrayRef<Value> parts) {
  if (parts.size() == 1)
    return parts.front();
  Value low = concatenate(parts.take_front(parts.size() / 2));
  Value high = concatenate(parts.drop_front(parts.size() / 2));
  int64_t length = shapeOf(low.getType())[0] + shapeOf(high.getType())[0];
  return vector::ShuffleOp::create(b, low, high,
                                   llvm::to_vector(llvm::seq(length)));
}

/// Joins scalars or vectors along a new first dimension.
Value ScanExpansion::stack(ArrayRef<Value> slices) {
  Type type = slices.front().getType();
  Shape shape{1};
  llvm::append_range(shape, shapeOf(type));
  return concatenate(llvm::map_to_vector(slices, [&](Value slice) {
    return splat(slice, VectorType::get(shape, getElementTypeOrSelf(type)));
  }));
}

/// Combines each lane with its partner, unless that is a hole.
Value ScanExpansion::combineWithEarlier(
    Value row, function_ref<LaneId(LaneId)> partnerOf) {
  int count = laneCount(row.getType());
  // Where combining a lane with itself changes nothing, that saves an operand.
  using enum CombiningKind;
  bool isIdempotent = !llvm::is_contained({ADD, MUL, XOR}, scan.getKind());
  SmallVector<int64_t> mask;
  for (LaneId lane = 0; lane < count; ++lane)
    mask.push_back(partnerOf(lane) != hole ? partnerOf(lane)
                   : isIdempotent          ? lane
                                           : count + lane);
  Value identity = createIdentity(b, b.getLoc(), scan.getKind(), row.getType());
  return combine(vector::ShuffleOp::create(b, row, identity, mask), row);
}

/// Within 128 bits, each step is a shift (Hillis and Steele). Above that, each
/// adds the last lane of one half to the whole of the other (Sklansky).
Value ScanExpansion::scanRegister(Value row) {
  int count = laneCount(row.getType());
  int block = blockLanes(machine, row.getType());
  for (int step = 1; step < count; step *= 2)
    row = combineWithEarlier(row, [&](LaneId lane) {
      if (step < block)
        return lane % block >= step ? lane - step : hole;
      return lane & step ? lane / step * step - 1 : hole;
    });
  return row;
}

/// The start value comes in last, so a loop that carries the total waits for
/// only one combination in each iteration.
Scanned ScanExpansion::scanRow(Value row, Value start) {
  int64_t count = laneCount(row.getType());
  int64_t width = registerLanes(machine, row.getType());
  SmallVector<Value> pieces;
  for (int64_t first = 0; first < count; first += width) {
    Value piece = scanRegister(vector::ExtractStridedSliceOp::create(
        b, row, first, std::min(width, count - first), 1));
    if (!pieces.empty())
      piece = combine(splat(lastLane(pieces.back()), piece.getType()), piece);
    pieces.push_back(piece);
  }
  Value starts = splat(start, row.getType());
  Value lanes = combine(starts, concatenate(pieces));
  if (scan.getExclusive())
    lanes = vector::ShuffleOp::create(
        b, starts, lanes, llvm::to_vector(llvm::seq(count - 1, 2 * count - 1)));
  return {lanes, combine(start, lastLane(pieces.back()))};
}

/// Along the last dimension.
Scanned ScanExpansion::scanRows(Value value, Value start) {
  ArrayRef<int64_t> shape = shapeOf(value.getType());
  if (shape.size() == 1)
    return scanRow(value, start);
  SmallVector<Value> rows, totals;
  for (int64_t position : llvm::seq(shape.front())) {
    Value slice = vector::ExtractOp::create(b, value, position);
    Scanned scanned =
        scanRows(slice, vector::ExtractOp::create(b, start, position));
    rows.push_back(scanned.lanes);
    totals.push_back(scanned.total);
  }
  Value lanes = stack(rows);
  return {lanes, stack(totals)};
}

Scanned ScanExpansion::scanSliceBySlice() {
  Shape order =
      llvm::to_vector<4>(llvm::seq(scan.getValue().getType().getRank()));
  std::rotate(order.begin(), order.begin() + scan.getDim(),
              order.begin() + scan.getDim() + 1);
  Value value = vector::TransposeOp::create(b, scan.getValue(), order);
  Value total = scan.getAcc();
  SmallVector<Value> slices;
  for (int64_t position : llvm::seq(shapeOf(value.getType()).front())) {
    Value next = combine(total, vector::ExtractOp::create(b, value, position));
    slices.push_back(scan.getExclusive() ? total : next);
    total = next;
  }
  return {vector::TransposeOp::create(b, stack(slices),
                                      invertPermutationVector(order)),
          total};
}

/// Logarithmic steps do more combinations than serial ones, which pays only
/// where the lanes of a register are combined at once.
Scanned ScanExpansion::expand() {
  VectorType type = scan.getValue().getType();
  // On a GPU, scanning a whole row pays only by keeping its load wide.
  bool isAcrossRegister = std::cmp_equal(scan.getDim() + 1, type.getRank()) &&
                          (!machine.isGPU || type.getRank() == 1);
  if (isAcrossRegister &&
      isReorderable(scan.getKind(), type, scan.getFastmath()))
    return scanRows(scan.getValue(), scan.getAcc());
  return scanSliceBySlice();
}

void expandScan(ScanOp scan, const Machine &machine) {
  Scanned scanned = ScanExpansion(scan, machine).expand();
  IRRewriter(scan).replaceOp(scan, {scanned.lanes, scanned.total});
}

} // namespace multiramp::flatten
