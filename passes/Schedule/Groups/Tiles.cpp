// The tile that a group takes of a contraction or a transposition: the largest
// that fits the registers and the local memory.

#include "passes/Schedule/Groups/Groups.h"

#include "lib/Analysis/Reuse.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Schedule.h"
#include "lib/Transforms/MatrixUnits.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

/// Along a shorter side, most of a tile would be empty.
static constexpr int64_t leastSide = 16;

/// The most that an operand's row in local memory is padded by.
static constexpr int64_t paddingBytes = 16;

/// The most points that `loops` can have together.
static int64_t countPoints(Nest &nest, const Band &loops) {
  Interval points = Interval::exactly(1);
  for (scf::ForOp loop : loops)
    points = points * nest.loopAt(loop)->trips.intersect({0, INT64_MAX});
  return points.max;
}

/// The least power of two that covers `points`, between two others.
static int64_t cover(int64_t points, int64_t least, int64_t most) {
  return static_cast<int64_t>(
      llvm::PowerOf2Ceil(std::clamp(points, least, std::max(least, most))));
}

static void setTile(scf::ForOp loop, int64_t extent, int64_t least) {
  editSchedule(loop, [&](Schedule &schedule) {
    schedule.tile = extent;
    schedule.leastSide = least;
  });
}

static void tileContraction(Nest &nest, const Contraction &product,
                            const Machine &machine) {
  // A work-item keeps 64 registers of sums, and a step takes a line of each
  // operand's row.
  constexpr int64_t bytesOfSums = 256, longestSide = 128, leastDepth = 8,
                    exchangedRows = 16, leastSlice = 256;
  int64_t pointBytes = 0, widest = 0;
  for (Type type : product.depth.front()->getResultTypes())
    pointBytes += std::max<int64_t>(elementByteSize(type), 4);
  for (Value value : product.invariants)
    if (product.varying.contains(value))
      pointBytes += std::max<int64_t>(elementByteSize(value.getType()), 4);
  for (const StagedOperand &operand : product.operands)
    widest = std::max(widest, elementByteSize(operand.value.getType()));
  int64_t height = countPoints(nest, product.rows),
          width = countPoints(nest, product.columns),
          trips = countPoints(nest, product.depth);
  if (height < leastSide || width < leastSide || trips < leastDepth)
    return;

  // A matrix unit needs a whole fragment for each sub-group.
  const MatrixUnit *unit = findMatrixUnit(product, machine);
  int64_t shortestSide = unit ? 2 * leastSide : leastSide;
  int64_t rows = cover(height, shortestSide, longestSide),
          columns = cover(width, shortestSide, longestSide);
  auto halve = [&] { (rows >= columns ? rows : columns) /= 2; };
  // A long core is copied for each sum.
  int64_t sums = std::min<int64_t>(bytesOfSums / pointBytes,
                                   bytesOfSums / product.core.size());
  while (rows * columns > sums * machine.groupSize && rows >= shortestSide)
    halve();

  auto fits = [&](int64_t depth) {
    int64_t bytes = std::min(exchangedRows, machine.groupSize / leastSide) *
                    (columns * pointBytes + 2 * paddingBytes);
    for (const StagedOperand &operand : product.operands) {
      int64_t side = operand.isOfColumns ? columns : rows;
      bytes += 2 * (side * depth * elementByteSize(operand.value.getType()) +
                    (operand.isDenseAlongSide ? depth : side) * paddingBytes);
    }
    return bytes < machine.localBytes;
  };
  int64_t shallowest = unit ? unit->k : leastDepth;
  while (!fits(shallowest) && rows >= shortestSide)
    halve();
  if (rows < shortestSide || columns < shortestSide)
    return;
  int64_t depth = cover(trips, shallowest, machine.lineBytes / widest);
  while (!fits(depth))
    depth /= 2;

  setTile(product.rows.back(), rows, leastSide);
  setTile(product.columns.back(), columns, leastSide);
  editSchedule(product.depth.front(), [&](Schedule &schedule) {
    schedule.tile = depth;
    schedule.matrixUnit = unit != nullptr;
    if (product.depth.size() == 1)
      schedule.slice = leastSlice;
  });
}

static void tileTransposition(Nest &nest, const Band &launch,
                              const Machine &machine) {
  // Each work-item moves a few wide accesses, and several groups fit a core.
  constexpr int64_t longestSide = 64, groupsInCore = 2;
  scf::ForOp columns = launch.back();
  if (nest.getLoops().size() != launch.size())
    return;
  for (scf::ForOp rows : llvm::reverse(ArrayRef(launch).drop_back())) {
    int64_t pointBytes = 0;
    for (Value load : findTransposedLoads(nest, launch, rows))
      pointBytes += elementByteSize(load.getType());
    int64_t height = countPoints(nest, {rows}),
            width = countPoints(nest, {columns});
    int64_t side = longestSide;
    while (side * side * pointBytes * groupsInCore > machine.localBytes)
      side /= 2;
    if (pointBytes == 0 || std::min({height, width, side}) < leastSide)
      continue;
    setTile(rows, cover(height, leastSide, side), leastSide);
    setTile(columns, cover(width, leastSide, side), leastSide);
    return;
  }
}

void schedule::chooseGroupTile(Nest &nest, const Band &launch,
                               const Machine &machine) {
  if (std::optional<Contraction> product = Contraction::match(nest, launch))
    tileContraction(nest, *product, machine);
  else
    tileTransposition(nest, launch, machine);
}
