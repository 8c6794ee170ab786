#include "passes/PlanLaunches/Distribute/Tile.h"

#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;
using arith::CmpIPredicate;

TileSide::TileSide(const Band &loops, ArrayRef<Index> extents)
    : loops(loops), extent(product(extents)) {
  for (const Index &each : llvm::reverse(extents))
    radices.push_back(loops.size() == 1 ? each : max(each, 1));
}

TileSide::TileSide(const Launch &launch, const Band &loops)
    : TileSide(loops, llvm::map_to_vector(loops, [&](scf::ForOp loop) {
                 return launch.extents[llvm::find(launch.loops, loop) -
                                       launch.loops.begin()];
               })) {}

void TileSide::locate(ImplicitLocOpBuilder &b, IRMapping &mapping,
                      const Index &first, const Index &further) const {
  if (loops.empty())
    return;
  SmallVector<Index> digits = toDigits(first, radices);
  digits.front() = digits.front() + further;
  for (auto [loop, digit] : llvm::zip_equal(llvm::reverse(loops), digits))
    mapping.map(scf::ForOp(loop).getInductionVar(), digit.getValue(b));
}

Value TileSide::contains(ImplicitLocOpBuilder &b, const Index &point) const {
  return compare(b, CmpIPredicate::slt, point, extent);
}

Value TileSide::containsRun(ImplicitLocOpBuilder &b, const Index &first,
                            int64_t length) const {
  // Runs start at multiples of their length.
  const Index &row = radices.front();
  if (row.isConstant() && row.getConstant() % length == 0)
    return contains(b, first);
  if (loops.size() == 1)
    return compare(b, CmpIPredicate::sle, first, extent - length);
  Value staysInRow = compare(b, CmpIPredicate::sle, first % row + length, row);
  return both(b, contains(b, first), staysInRow);
}

Value TileSide::hasWholeRuns(ImplicitLocOpBuilder &b, int64_t length) const {
  return compare(b, CmpIPredicate::eq,
                 length == 1 ? 0 : radices.front() % length, 0);
}

static Band withoutSides(Band loops, const Band &rows, const Band &columns) {
  llvm::erase_if(loops, [&](scf::ForOp loop) {
    return llvm::is_contained(rows, loop) || llvm::is_contained(columns, loop);
  });
  return loops;
}

TileGrid::TileGrid(const Launch &launch, const Band &rowLoops,
                   const Band &columnLoops)
    : batch(launch, withoutSides(launch.loops, rowLoops, columnLoops)),
      rows(launch, rowLoops), columns(launch, columnLoops),
      height(Schedule::of(rowLoops.back()).tile),
      width(Schedule::of(columnLoops.back()).tile) {}

bool TileGrid::isTileExtent(int64_t extent) {
  constexpr int64_t longest = 256;
  return llvm::isPowerOf2_64(extent) && extent <= longest;
}

Index TileGrid::countTiles() const {
  return product({batch.extent, ceilDiv(rows.extent, height),
                  ceilDiv(columns.extent, width)});
}

TilePlace TileGrid::locate(ImplicitLocOpBuilder &b, const Index &tile) const {
  SmallVector<Index> digits =
      toDigits(tile, {ceilDiv(columns.extent, width),
                      ceilDiv(rows.extent, height), batch.extent});
  TilePlace place = {{}, digits[1] * height, digits[0] * width};
  batch.locate(b, place.batch, digits[2]);
  return place;
}

Runs::Runs(const Machine &machine, int64_t rows, int64_t columns,
           int64_t elementBytes, int64_t skip)
    : rows(rows), columns(columns),
      length(std::min(
          {machine.lanesInRegister(8 * elementBytes), columns,
           std::max<int64_t>(rows * columns / machine.groupSize, 1)})) {
  int64_t inRow = columns / length;
  int64_t inLine =
      std::min(inRow, machine.fetchBytes / (length * elementBytes));
  skip = std::clamp<int64_t>(rows / 2, 1, skip);
  int64_t pair = std::min<int64_t>(rows, 2);
  MultiRamp all(0, {{inLine * length, inRow / inLine},
                    {pair * skip * columns, rows / (pair * skip)},
                    {columns, skip},
                    {skip * columns, pair},
                    {length, inLine}});
  int64_t items = std::min(all.lanes(), machine.groupSize);
  SmallVector<Dimensions> digits =
      *all.splitAlong({all.lanes() / items, items});
  starts = {MultiRamp(0, digits[1]), MultiRamp(0, digits[0])};
}

Distribution Runs::read(int64_t rowStride, int64_t columnStride) const {
  return *starts.read(
      MultiRamp(0, {{rowStride, rows}, {columnStride, columns}}));
}

Value Runs::includes(const Group &group) const {
  int64_t items = starts.items.lanes();
  return compare(group.b, CmpIPredicate::ult,
                 items == group.machine.groupSize ? 0 : group.item, items);
}

Index plan::laneAt(const MultiRamp &ramp, const Index &position) {
  Index lane = 0;
  int64_t step = 1;
  MultiRamp merged = ramp.simplified();
  for (const Dimension &dim : llvm::reverse(merged.dims())) {
    if (int64_t stride = *dim.stride.asConstant(); stride != 0)
      lane = lane + position / step % dim.lanes * stride;
    step *= dim.lanes;
  }
  return lane;
}

Value plan::recompute(OpBuilder &b, Operation *root, Value value,
                      IRMapping &mapping) {
  if (!mapping.contains(value) && isDefinedInside(value, root)) {
    Operation *op = value.getDefiningOp();
    for (Value input : inputsOf(op))
      recompute(b, root, input, mapping);
    b.clone(*op, mapping);
  }
  return mapping.lookupOrDefault(value);
}

Value Run::isWhole(ImplicitLocOpBuilder &b) const {
  return both(b, along.containsRun(b, first, length), exists);
}

void Run::emitWhole(ImplicitLocOpBuilder &b, Point point) const {
  emitLanes(b, length, {}, [&](const Index &lane, ValueRange) {
    IRMapping counters = mapping;
    along.locate(b, counters, first, lane);
    point(counters, lane);
    return ValueList();
  });
}

void Run::emitPartial(ImplicitLocOpBuilder &b, Point point,
                      Point missing) const {
  emitFor(b, 0, length, 1, {}, [&](const Index &lane, ValueRange) {
    IRMapping counters = mapping;
    auto inside = [&] {
      along.locate(b, counters, first + lane);
      point(counters, lane);
      return ValueList();
    };
    auto outside = [&] {
      if (missing)
        missing(counters, lane);
      return ValueList();
    };
    return emitIf(b, both(b, along.contains(b, first + lane), exists), {},
                  inside, outside);
  });
}

void plan::emitRuns(Group &group, const Runs &runs, const TileGrid &grid,
                    const TilePlace &place,
                    function_ref<Index(const Index &)> rowOf, TilePoint point,
                    TilePoint missing) {
  ImplicitLocOpBuilder &b = group.b;
  Distribution rows = runs.read(1, 0), columns = runs.read(0, 1);
  Index ownRow = laneAt(rows.items, group.item);
  Index ownColumn = laneAt(columns.items, group.item);
  auto emitRun = [&](const Index &number, ValueRange) {
    Index row = ownRow + laneAt(rows.registers, number);
    Index column = ownColumn + laneAt(columns.registers, number);
    Index launchRow = place.firstRow + rowOf(row);
    Run run = {grid.columns, place.firstColumn + column, runs.length,
               place.batch, grid.rows.contains(b, launchRow)};
    grid.rows.locate(b, run.mapping, launchRow);
    auto inside = [&](IRMapping &mapping, const Index &lane) {
      point(mapping, row, column + lane);
    };
    auto outside = [&](IRMapping &mapping, const Index &lane) {
      if (missing)
        missing(mapping, row, column + lane);
    };
    auto whole = [&] {
      run.emitWhole(b, inside);
      return ValueList();
    };
    auto partial = [&] {
      run.emitPartial(b, inside, outside);
      return ValueList();
    };
    return emitIf(b, run.isWhole(b), {}, whole, partial);
  };
  emitIf(b, runs.includes(group),
         [&] { emitFor(b, 0, runs.starts.registers.lanes(), 1, {}, emitRun); });
}
