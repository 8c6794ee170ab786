#include "passes/PlanLaunches/Mapping.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

/// The strip is the digit after the column and the row.
static constexpr unsigned stripDigit = 2;

ItemMapping::ItemMapping(ArrayRef<Index> tiles,
                         std::optional<int64_t> stripWidth)
    : radices(tiles) {
  const Index &columns = tiles.front();
  hasStrips = stripWidth && tiles.size() > 1 &&
              (!columns.isConstant() || columns.getConstant() > *stripWidth);
  if (hasStrips) {
    radices.front() = min(columns, *stripWidth);
    radices.insert(radices.begin() + stripDigit, ceilDiv(columns, *stripWidth));
  }
  items = product(radices);
}

SmallVector<Index> ItemMapping::locate(const Index &item) const {
  SmallVector<Index> tile = toDigits(item, radices);
  if (hasStrips) {
    tile.front() = tile[stripDigit] * radices.front() + tile.front();
    tile.erase(tile.begin() + stripDigit);
  }
  return tile;
}

Grid plan::foldGrid(const Index &groups, const Grid &limits) {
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

Index plan::reductionGroups(const Index &items, const Index &cost,
                            int64_t groupSize, const Index &limit) {
  // Enough to fill the largest GPUs, and few enough for one group to finish.
  constexpr int64_t usualGroups = 1024;
  // Up to this much work for each item, a second dispatch costs more than it
  // saves.
  constexpr int64_t leastCostOfItem = 128;
  // Past this much there are more groups, which keeps an item far below the
  // 65,535 iterations that lavapipe runs.
  constexpr int64_t mostCostOfItem = 16384;

  Index oneTileEach = ceilDiv(items, groupSize);
  Index total = oneTileEach * cost;
  Index groups = max(min(ceilDiv(total, leastCostOfItem), usualGroups),
                     ceilDiv(total, mostCostOfItem));
  return clamp(min(groups, oneTileEach), 1, min(limit, 65535));
}

BoxMapping::BoxMapping(ArrayRef<Index> tiles, const Index &work)
    : tiles(tiles) {
  // Several times what it costs to hand a task to another thread.
  constexpr int64_t cyclesInBox = 32768;

  Index wanted = clamp(work / cyclesInBox, 1, maxBoxes);
  for (const Index &count : tiles) {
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
  boxes = product(cuts);
}

SmallVector<BoxMapping::Range> BoxMapping::locate(const Index &box) const {
  SmallVector<Index> digits =
      toDigits(box, llvm::to_vector(llvm::reverse(cuts)));
  SmallVector<Range> ranges;
  for (auto [digit, side, cut, count] :
       llvm::zip_equal(llvm::reverse(digits), sides, cuts, tiles)) {
    if (cut.is(1)) {
      ranges.push_back({0, count});
      continue;
    }
    Index begin = digit * side;
    ranges.push_back({begin, min(begin + side, count)});
  }
  return ranges;
}
