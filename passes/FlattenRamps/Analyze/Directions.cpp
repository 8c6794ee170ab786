#include "passes/FlattenRamps/Analyze/Directions.h"

#include "passes/FlattenRamps/Analyze/OpKinds.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace multiramp::flatten {

static int64_t transposeCost(Value value) {
  return int64_t{laneCount(value.getType())} * laneBits(value.getType());
}

/// The dimension along which `second` is next to `first`, if there is one.
static std::optional<size_t> dimOfStep(Value value, LaneId first,
                                       LaneId second) {
  ArrayRef<int64_t> shape = shapeOf(value.getType());
  for (auto [dim, step] : llvm::enumerate(laneSteps(shape)))
    if (shape[dim] > 1 && step == std::abs(second - first))
      return dim;
  return std::nullopt;
}

static int cheapestDim(Value value, ArrayRef<int64_t> costs) {
  std::optional<size_t> best;
  for (auto [dim, size] : llvm::enumerate(shapeOf(value.getType())))
    if (size > 1 && (!best || costs[dim] <= costs[*best]))
      best = dim;
  return best.value_or(0);
}

Directions::Costs Directions::costsOf(Value value) const {
  auto known = costs.find(value);
  return known == costs.end() ? Costs(shapeOf(value.getType()).size(), 0)
                              : known->second;
}

int Directions::denseDim(Value value) const {
  return cheapestDim(value, costsOf(value));
}

int64_t Directions::costOfStep(Value value, LaneId first, LaneId second) const {
  if (first == second)
    return 0;
  std::optional<size_t> dim = dimOfStep(value, first, second);
  return dim ? costsOf(value)[*dim] : transposeCost(value);
}

bool Directions::isBetterTransposed(Value value, ArrayRef<LaneId> lanes) const {
  std::optional<size_t> dim =
      lanes.size() > 1 ? dimOfStep(value, lanes[0], lanes[1]) : std::nullopt;
  return dim && sumOver(value, value.getDefiningOp()->getOperands())[*dim] >
                    costsOf(value)[*dim];
}

Directions::Costs Directions::sumOver(Value result, ValueRange values) const {
  Costs sum(shapeOf(result.getType()).size(), 0);
  for (Value value : values)
    for (auto [total, cost] : llvm::zip(sum, costsOf(value)))
      total += cost;
  return sum;
}

Directions::Costs Directions::ofLoad(LoadOp load) const {
  ArrayRef<RowAddress> lanes = addresses.of(load).lanes;
  Costs result;
  for (LaneId step : laneSteps(load.getType().getShape())) {
    RowAddress next = lanes[step % lanes.size()];
    int64_t distance = next.row == lanes[0].row
                           ? std::abs(next.offset - lanes[0].offset)
                           : INT64_MAX;
    result.push_back(distance <= 1   ? 0
                     : distance <= 4 ? transposeCost(load) / 2
                                     : transposeCost(load));
  }
  return result;
}

Directions::Costs Directions::ofShapeOp(Value result) const {
  LaneRef first = shapes.resolve({result, 0});
  Costs derived;
  for (LaneId step : laneSteps(shapeOf(result.getType()))) {
    LaneRef next = shapes.resolve({result, step % laneCount(result.getType())});
    derived.push_back(next.value == first.value
                          ? costOfStep(first.value, first.lane, next.lane)
                          : transposeCost(result));
  }
  return derived;
}

/// The result of reducing the dense dimension is in order at no extra cost.
Directions::Costs Directions::ofReduce(ReduceOp reduce) const {
  Costs kept = costsOf(reduce.getAcc());
  if (llvm::is_contained(reduce.getDims(), denseDim(reduce.getValue())))
    return kept;
  int64_t *next = kept.begin();
  for (auto [dim, cost] : llvm::enumerate(costsOf(reduce.getValue())))
    if (!llvm::is_contained(reduce.getDims(), static_cast<int64_t>(dim)))
      *next++ += cost;
  return kept;
}

/// For a value that is passed from block to block in fixed pieces.
void Directions::holdAlongCheapest(Value value, const Costs &wishes) {
  Costs held(wishes.size(), transposeCost(value));
  if (!held.empty())
    held[cheapestDim(value, wishes)] = 0;
  costs[value] = held;
}

void Directions::analyze(Operation *op) {
  for (OpResult result : op->getResults()) {
    if (!hasLanes(result.getType()) || laneCount(result.getType()) == 1)
      continue;
    Costs derived;
    if (isa<scf::ForOp, scf::IfOp>(op)) {
      SmallVector<Value> yielded;
      for (Region &region : op->getRegions())
        yielded.push_back(region.front().getTerminator()->getOperand(
            result.getResultNumber()));
      holdAlongCheapest(result, sumOver(result, yielded));
      continue;
    }
    if (shapes.contains(result))
      derived = ofShapeOp(result);
    else if (auto load = dyn_cast<LoadOp>(op))
      derived = ofLoad(load);
    else if (auto reduce = dyn_cast<ReduceOp>(op))
      derived = ofReduce(reduce);
    else if (isElementwise(op))
      derived = sumOver(result, op->getOperands());
    else
      continue;
    int64_t limit =
        derived[cheapestDim(result, derived)] + transposeCost(result);
    for (int64_t &cost : derived)
      cost = std::min({cost, limit, int64_t{1} << 48});
    costs[result] = derived;
  }
}

} // namespace multiramp::flatten
