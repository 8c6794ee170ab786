#include "passes/Schedule/Requests/TileSearch.h"

#include "lib/Analysis/Allocations.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"
#include "multiramp/IR/LaunchOps.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

static constexpr int64_t anyLanes = maxLanesInNest;
/// The most lanes along each side of a transpose.
static constexpr int64_t maxTransposedLanes = 16;
/// A larger tile must gain this much for each doubling, and rows this much
/// more: they cost code, and time to compile it.
static constexpr double priceOfDoubling = 1.02, priceOfRows = 1.08,
                        priceOfLanes = 1.05;
/// The most instructions in one iteration of a tile of several registers.
static constexpr int64_t maxUnrolledWork = 256;
/// The most loops between the two of a tile.
static constexpr unsigned maxDistance = 6;

TileSearch::TileSearch(Nest &nest, const Machine &machine, Options options)
    : nest(nest), options(options), model(nest, machine),
      accesses(nest.getCommutingAccesses()) {}

TileSearch::Legality TileSearch::judge(const ModelLoop &loop) {
  scf::ForOp op = loop.op();
  for (const Recurrence &recurrence : loop.loop->recurrences)
    if (!recurrence.allowsLanes)
      return {1, recurrence.kind == Recurrence::Kind::OrderedReduction
                     ? "its float reduction lacks fastmath<reassoc>"
                     : "it carries a value that is no reduction"};

  if (!isInNormalForm(op) || model.hasUnsupportedOp(loop))
    return {1, "it has an op with no vector form"};
  if (isIndependent(op))
    return {anyLanes};

  // The test would come just before the loop, where more is known.
  DependenceAnalysis dependences(nest.getAnalysis(), op, accesses);
  RuntimeTest ofAllIterations;
  bool isCarried =
      dependences.findCarried(op, op, &ofAllIterations).has_value();
  // A test of distances may pass only when the loop is shorter than a tile.
  if (!isCarried && !ofAllIterations.testsDistances())
    return {anyLanes};
  int64_t width = model.lanesInRegister(loop);
  for (int64_t lanes = width; lanes > 1; lanes /= 2) {
    RuntimeTest test;
    auto groupingOf = [&](Operation *each) {
      return each == op ? LaneGrouping{lanes} : LaneGrouping();
    };
    std::optional<Conflict> conflict =
        dependences.findReordered(op, groupingOf, &test);
    if (!conflict)
      return {!isCarried && lanes == width ? anyLanes : lanes};
    if (!conflict->isCertain)
      break;
  }
  return {1, "an iteration may touch what an earlier one writes"};
}

int64_t TileSearch::maxLanesOf(const ModelLoop &loop) {
  auto [known, isNew] = legalities.try_emplace(&loop);
  if (isNew)
    known->second = judge(loop);
  return known->second.maxLanes;
}

StringRef TileSearch::findObstacle(const ModelLoop &loop) {
  maxLanesOf(loop);
  return legalities[&loop].obstacle;
}

/// A loop that carries a dependence is safe only as a tile's one loop.
bool TileSearch::isLegal(const Tile &tile) {
  int64_t most = maxLanesOf(*tile.columns);
  if (!tile.rows)
    return tile.lanes <= most;
  return most == anyLanes && maxLanesOf(*tile.rows) == anyLanes &&
         (!tile.planes || maxLanesOf(*tile.planes) == anyLanes);
}

static int64_t countWork(const ModelLoop &loop) {
  double work = 0;
  for (const Work &each : loop.work)
    work += each.kind == Work::Kind::Carried ? 0 : each.count;
  // What lies around an inner loop is emitted as often, but runs seldom.
  work /= loop.children.empty() ? 1 : 4;
  for (const ModelLoop *child : loop.children)
    work += countWork(*child);
  return work;
}

/// Whether an access under `loop` is dense along `rows`, and far along
/// `columns`.
static bool transposes(const ModelLoop &loop, const ModelLoop &columns,
                       const ModelLoop &rows) {
  unsigned depth = std::max(columns.depth, rows.depth);
  return llvm::any_of(loop.work,
                      [&](const Work &work) {
                        return work.strides.size() > depth &&
                               work.strides[rows.depth].estimate == 1 &&
                               work.strides[columns.depth].estimate >
                                   Stride::maxNear;
                      }) ||
         llvm::any_of(loop.children, [&](const ModelLoop *child) {
           return transposes(*child, columns, rows);
         });
}

/// Whether rows would do more than unroll: share a load, hide a latency, or be
/// dense where the columns are not.
static bool gainsFromRows(const ModelLoop &loop, const ModelLoop &rows) {
  auto gains = [&](const Work &work) {
    if (work.kind == Work::Kind::Carried || (work.overlaps & rows.bit()))
      return true;
    if (work.strides.size() <= rows.depth)
      return false;
    return work.dims & rows.bit() ? work.strides[rows.depth].estimate == 1
                                  : (work.dims & loop.bit()) != 0;
  };
  return llvm::any_of(loop.work, gains) ||
         llvm::any_of(loop.children, [&](const ModelLoop *child) {
           return gainsFromRows(*child, rows);
         });
}

/// Lanes that carry more than a sum are costly to merge.
static bool suitsSeveralRegisters(const ModelLoop &loop) {
  return llvm::all_of(loop.loop->recurrences, [](const Recurrence &each) {
    return each.kind == Recurrence::Kind::Reduction;
  });
}

void TileSearch::addCandidates(const ModelLoop &root, const ModelLoop &columns,
                               const ModelLoop *rows,
                               SmallVectorImpl<TileChoice> &all) {
  int64_t width = model.lanesInRegister(columns), work = countWork(root);
  int64_t columnTrips = columns.loop->trips.max,
          rowTrips = rows ? rows->loop->trips.max : 1;
  SmallVector<int64_t> laneCounts = {options.lanes ? options.lanes : width},
                       rowCounts = {1};
  if (!options.lanes && !options.isCold && suitsSeveralRegisters(columns))
    for (int64_t registers : {2, 3, 4, 8})
      if (registers * width < columns.trips + width && (registers != 3 || rows))
        laneCounts.push_back(registers * width);
  if (!options.lanes && !rows)
    for (int64_t lanes = width / 2; lanes > 1; lanes /= 2)
      laneCounts.push_back(lanes);
  bool isTransposing = rows && transposes(root, columns, *rows);
  if (rows) {
    rowCounts = {2, 3, 4, 6, 8};
    // Other counts are of use only where they leave no remainder.
    for (int64_t count : {5, 7})
      if (rows->loop->trips.min == rowTrips && rowTrips % count == 0)
        rowCounts.push_back(count);
    if (isTransposing)
      rowCounts.push_back(std::min(width, maxTransposedLanes));
    llvm::erase_if(rowCounts,
                   [&](int64_t count) { return count > rows->trips; });
  }

  for (int64_t lanes : laneCounts) {
    for (int64_t rowCount : rowCounts) {
      double copies = static_cast<double>(rowCount) *
                      std::max<double>(static_cast<double>(lanes) / width, 1);
      bool takesAllRows = rows && rowCount == rowTrips && lanes == width;
      if (copies > 1 && copies * work > maxUnrolledWork && !takesAllRows)
        continue;
      if (isTransposing && rowCount >= 8 && lanes > width)
        continue;
      Tile tile = {&columns, std::min(lanes, columnTrips), rows, rowCount,
                   options.mayPack};
      Estimate estimate = model.estimate(root, tile);
      estimate.cycles *= priceOfLanes *
                         std::pow(priceOfDoubling, std::log2(copies)) *
                         (llvm::isPowerOf2_64(lanes) ? 1 : priceOfLanes);
      // An outer loop, such as one over a batch, is more likely to be short.
      if (rows)
        estimate.cycles *=
            std::pow(priceOfRows, std::abs(static_cast<int>(rows->depth) -
                                           static_cast<int>(columns.depth)));
      // Narrow lanes are for a short loop or a short dependence.
      if (lanes < width)
        estimate.cycles *= priceOfRows;
      if (std::isfinite(estimate.cycles))
        all.push_back({tile, estimate});
    }
  }
}

/// Whether the loads under `loop` overlap from one iteration of `along` to the
/// next, in a stencil or in windows that can be unrolled.
static bool overlapsAlong(const ModelLoop &loop, const ModelLoop &along) {
  if (loop.children.empty())
    return llvm::any_of(loop.work, [&](const Work &work) {
      bool slides = work.overlaps & along.bit();
      for (const ModelLoop *window = &loop; window->isFixedWindow();
           window = window->parent)
        slides |= slidesAlong(work, *window, along);
      return slides;
    });
  return loop.children.size() == 1 && loop.children.front()->isFixedWindow() &&
         overlapsAlong(*loop.children.front(), along);
}

/// Tiles of the three loops that begin at `planes`.
void TileSearch::addPlanes(const ModelLoop &planes,
                           SmallVectorImpl<TileChoice> &all) {
  auto onlyChild = [](const ModelLoop *loop) {
    return loop && loop->children.size() == 1 &&
                   loop->loop->recurrences.empty() &&
                   loop->children.front()->tripDims == 0 &&
                   loop->children.front()->loop->trips.max > 1
               ? loop->children.front()
               : nullptr;
  };
  const ModelLoop *rows = onlyChild(&planes), *columns = onlyChild(rows);
  if (!columns || !columns->loop->recurrences.empty() ||
      !overlapsAlong(*columns, *rows) || !overlapsAlong(*columns, planes))
    return;
  double work = countWork(planes);
  for (const ModelLoop *loop = columns; !loop->children.empty();)
    work *= (loop = loop->children.front())->trips;
  int64_t lanes =
      std::min(model.lanesInRegister(*columns), columns->loop->trips.max);
  for (auto [planeCount, rowCount] : {std::pair(2, 2), {2, 4}, {4, 4}}) {
    int copies = planeCount * rowCount;
    // Most of the loads are shared.
    if (copies * work > 2 * maxUnrolledWork || planeCount > planes.trips ||
        rowCount > rows->trips)
      continue;
    Tile tile = {columns, lanes, rows, rowCount, false, &planes, planeCount};
    Estimate estimate = model.estimate(planes, tile);
    estimate.cycles *= priceOfLanes *
                       std::pow(priceOfDoubling, std::log2(copies)) *
                       priceOfRows * priceOfRows;
    if (std::isfinite(estimate.cycles))
      all.push_back({tile, estimate});
  }
}

/// The best of a tile that starts at `loop`, and of those inside it.
TileSearch::Plan TileSearch::planLoop(const ModelLoop &loop) {
  scf::ForOp op = loop.op();
  if (wantsLanes(op))
    return {0};
  Plan plan = {model.estimate(loop, {}).cycles};
  for (const ModelLoop *child : loop.children) {
    Plan inner = planLoop(*child);
    plan.cycles +=
        loop.trips * (inner.cycles - model.estimate(*child, {}).cycles);
    llvm::append_range(plan.tiles, inner.tiles);
  }
  auto isTaken = [](Operation *each) {
    return wantsLanes(each) ||
           llvm::any_of(each->getOperandTypes(), llvm::IsaPred<VectorType>);
  };
  if (loop.loop->trips.max <= 1 || contains(op, isTaken))
    return plan;

  SmallVector<TileChoice> candidates;
  addCandidates(loop, loop, nullptr, candidates);
  // The rows of a reduction would share nothing that its lanes do not.
  auto mayBeRows = [&](const ModelLoop &each) {
    return each.loop->recurrences.empty() && gainsFromRows(loop, each);
  };
  for (const ModelLoop *inner = &loop;
       !options.lanes && !options.isCold && inner->children.size() == 1 &&
       inner->depth < loop.depth + maxDistance;) {
    inner = inner->children.front();
    if (inner->loop->trips.max <= 1 || (inner->tripDims & loop.bit()))
      continue;
    if (mayBeRows(loop))
      addCandidates(loop, *inner, &loop, candidates);
    if (mayBeRows(*inner))
      addCandidates(loop, loop, inner, candidates);
  }
  if (!options.lanes && !options.isCold)
    addPlanes(loop, candidates);
  // With exact lanes, any dense loop gets them.
  double toBeat =
      options.lanes && plan.tiles.empty() ? 1.5 * plan.cycles : plan.cycles;
  auto ranked = llvm::to_vector(llvm::make_pointer_range(candidates));
  llvm::sort(ranked, [](const TileChoice *lhs, const TileChoice *rhs) {
    return std::pair(lhs->estimate.cycles, lhs) <
           std::pair(rhs->estimate.cycles, rhs);
  });
  for (const TileChoice &choice : llvm::make_pointee_range(ranked)) {
    if (choice.estimate.cycles >= toBeat)
      break;
    if (isLegal(choice.tile))
      return {choice.estimate.cycles, {choice}};
  }
  return plan;
}

SmallVector<TileChoice> TileSearch::findTiles() {
  return model.getRoot() ? planLoop(*model.getRoot()).tiles
                         : SmallVector<TileChoice>();
}

bool schedule::holdsOtherNests(scf::ForOp loop) {
  constexpr size_t maxSiblings = 8;
  bool isSmall = Schedule::of(loop).small;
  return contains(loop, [&](Operation *op) {
    if (isAllocation(op))
      return !isSmallAllocation(op);
    Schedule schedule = Schedule::of(op);
    return isa<scf::ForOp>(op) &&
           (schedule.serial || schedule.small != isSmall ||
            (op != loop && op->hasAttr(variantAttrName)) ||
            findOutermost(op, llvm::IsaPred<scf::ForOp>).size() > maxSiblings);
  });
}

/// A request covers all the dimensions of a parallel loop.
static void request(scf::ForOp loop, int64_t lanes, bool isPrivate) {
  Operation *first = loop;
  while (!isPrivate && continuesParent(first))
    first = first->getParentOp();
  if (!isPrivate)
    for (scf::ForOp dimension : dimensionsOf(cast<scf::ForOp>(first)))
      setRequest(dimension, getRequest(dimension));
  setRequest(loop, lanes);
  editSchedule(loop, [&](Schedule &schedule) { schedule.chosen = isPrivate; });
}

void schedule::requestTile(const TileChoice &choice, bool isPrivate) {
  const Tile &tile = choice.tile;
  request(tile.columns->op(), tile.lanes, isPrivate);
  if (tile.rows)
    request(tile.rows->op(), tile.rowCount, isPrivate);
  if (!tile.planes)
    return;
  request(tile.planes->op(), tile.planeCount, isPrivate);
  for (const ModelLoop *loop = tile.columns; !loop->children.empty();)
    editSchedule((loop = loop->children.front())->op(),
                 [](Schedule &schedule) { schedule.unrolled = true; });
}
