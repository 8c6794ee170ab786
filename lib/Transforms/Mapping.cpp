#include "lib/Transforms/Mapping.h"

using namespace mlir;
using namespace multiramp;

/// The strip is the digit after the column and the row.
static constexpr unsigned stripDigit = 2;

ItemMapping::ItemMapping(ArrayRef<Index> grains,
                         std::optional<int64_t> stripWidth)
    : radices(grains) {
  const Index &columns = grains.front();
  hasStrips = stripWidth && grains.size() > 1 &&
              (!columns.isConstant() || columns.getConstant() > *stripWidth);
  if (hasStrips) {
    radices.front() = min(columns, *stripWidth);
    radices.insert(radices.begin() + stripDigit, ceilDiv(columns, *stripWidth));
  }
  items = product(radices);
}

SmallVector<Index> ItemMapping::locate(const Index &item) const {
  SmallVector<Index> grain = toDigits(item, radices);
  if (hasStrips) {
    grain.front() = grain[stripDigit] * radices.front() + grain.front();
    grain.erase(grain.begin() + stripDigit);
  }
  return grain;
}

Grid multiramp::foldGrid(const Index &groups, const Grid &limits) {
  // HIP takes fewer than 2^32 work-items on an axis, whatever its group limit.
  constexpr int64_t maxGroupsOnX = (int64_t{1} << 22) - 1;
  Index maxX = min(limits[0], maxGroupsOnX);
  Index rows = ceilDiv(groups, maxX);
  auto fold = [&]() -> Index::Several {
    Index z = clamp(ceilDiv(rows, limits[1]), 1, limits[2]);
    Index y = clamp(ceilDiv(rows, z), 1, limits[1]);
    return {min(ceilDiv(groups, y * z), maxX), y, z};
  };
  Index::Several grid = rows.ifOne({groups, 1, 1}, fold);
  return {grid[0], grid[1], grid[2]};
}

Index multiramp::reductionGroups(const Index &items, const Index &cost,
                                 const Index &limit, const Machine &machine) {
  // Up to this much work for each item, a second dispatch costs more than it
  // saves.
  constexpr int64_t leastCostOfItem = 128;

  Index oneGrainEach = ceilDiv(items, machine.groupSize);
  Index total = oneGrainEach * cost;
  Index groups = min(ceilDiv(total, leastCostOfItem), machine.saturatingGroups);
  // The cost is an estimate, so each item stays far below the driver's limit.
  if (machine.maxIterations != 0)
    groups = max(groups, ceilDiv(total, (machine.maxIterations + 1) / 4));
  groups = min(groups, oneGrainEach);
  return clamp(groups, 1, min(limit, 65535));
}

TaskMapping::TaskMapping(ArrayRef<Index> grains, const Index &work,
                         const Machine &machine)
    : grains(grains) {
  Index wanted = clamp(work / machine.taskCycles, 1, maxTasks);
  for (const Index &count : grains) {
    auto divide = [&]() -> Index::Several {
      Index side = max(ceilDiv(count, wanted), 1);
      Index cut = ceilDiv(count, side);
      return {side, cut, wanted / max(cut, 1)};
    };
    // The divisions would be much of what a small launch costs.
    Index::Several parts =
        count.is(1) ? Index::Several{1, 1, wanted}
                    : wanted.ifOne({max(count, 1), min(count, 1), 1}, divide);
    sides.push_back(parts[0]);
    cuts.push_back(parts[1]);
    wanted = parts[2];
  }
  tasks = product(cuts);
}

SmallVector<TaskMapping::GrainRange>
TaskMapping::locate(const Index &task) const {
  SmallVector<Index> digits =
      toDigits(task, llvm::to_vector(llvm::reverse(cuts)));
  SmallVector<GrainRange> ranges;
  for (auto [digit, side, cut, count] :
       llvm::zip_equal(llvm::reverse(digits), sides, cuts, grains)) {
    if (cut.is(1)) {
      ranges.push_back({0, count});
      continue;
    }
    Index begin = digit * side;
    ranges.push_back({begin, min(begin + side, count)});
  }
  return ranges;
}
