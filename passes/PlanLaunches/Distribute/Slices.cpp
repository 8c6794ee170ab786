// Cuts a long loop into slices, which run in different groups, where a launch
// alone has too few points to fill the device. The number of slices follows
// from the shape, and they are combined in a fixed order, so runs repeat.
//
//   for i  {launch}                 for s, i  {launch}
//     r = for k  {slice}      ->      partials[s, i] = for k in slice s
//     y[i] = r                      for i  {launch}
//                                     y[i] = for s  partials[s, i]
//
// A scan takes the totals of the slices first, and then runs each slice from
// the sum of those before it. No group waits for another.

#include "passes/PlanLaunches/Distribute/Distribute.h"

#include "lib/Analysis/Reuse.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"
#include "lib/Transforms/Loops.h"
#include "multiramp/IR/LaunchOps.h"
#include "passes/PlanLaunches/Distribute/SharedLoop.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;
using arith::CmpIPredicate;

using Kind = Recurrence::Kind;

namespace {

class Slicer {
public:
  /// `loop` lies directly in `launch`, which is perfect and may be empty.
  Slicer(const Band &launch, scf::ForOp loop, const Machine &machine)
      : launch(launch), loop(loop),
        root(launch.empty() ? loop : launch.front()), machine(machine),
        b(root.getLoc(), root), nest(root) {}

  void run() {
    std::optional<Sharing> proved = Sharing::prove(nest, loop);
    if (!proved || loop.getNumResults() == 0 ||
        isDefinedInside(loop.getUpperBound(), root))
      return;
    sharing = std::move(*proved);
    auto isScan = [](const Recurrence &each) {
      return each.kind == Kind::Scan;
    };
    if (launch.empty() && llvm::all_of(sharing.recurrences, isScan)) {
      if (cut())
        sliceScan();
    } else if (canSliceReduction() && cut()) {
      sliceReduction();
    }
  }

private:
  auto getOpsBefore() {
    return llvm::make_range(launch.empty() ? loop->getIterator()
                                           : loop->getBlock()->begin(),
                            loop->getIterator());
  }

  /// The ops before the loop run again in each slice. So does a selection's
  /// start value, which therefore must lose its ties.
  bool canSliceReduction() {
    auto isCombinable = [](const Recurrence &each) {
      return each.kind == Kind::Reduction ||
             (each.kind == Kind::Selection &&
              (!each.selection || !each.selection->prefersLater));
    };
    return llvm::all_of(sharing.recurrences, isCombinable) &&
           !containsWrite(loop) &&
           llvm::all_of(llvm::make_pointer_range(getOpsBefore()), onlyReads);
  }

  /// The groups that the launch has without slices, and those that it wants.
  std::pair<Index, int64_t> countGroups() {
    if (launch.empty() || Schedule::of(loop).tile == 0) {
      Index points = product(extents);
      if (Schedule::of(root).alternates)
        points = ceilDiv(points, machine.subgroupSize);
      return {points, machine.saturatingGroups};
    }
    // A core holds only a few groups with tiles.
    Index tiles = 1;
    std::optional<Contraction> found = Contraction::match(nest, launch);
    if (!found)
      return {tiles, 1};
    for (const Band &side : {found->batch, found->rows, found->columns}) {
      Index points = 1;
      for (scf::ForOp each : side)
        points = points * extents[llvm::find(launch, each) - launch.begin()];
      int64_t tile = side.empty() ? 1 : Schedule::of(side.back()).tile;
      tiles = tiles * ceilDiv(points, std::max<int64_t>(tile, 1));
    }
    return {tiles, machine.saturatingGroups / 4};
  }

  /// False if there is never more than one slice.
  bool cut() {
    for (scf::ForOp each : launch)
      extents.push_back(max(Index(b, each.getUpperBound()), 0));
    trips = max(Index(b, loop.getUpperBound()), 0);
    int64_t least = Schedule::of(loop).slice;
    auto [groups, wanted] = countGroups();
    Index room = wanted / max(groups, 1);
    if (room.isConstant() && room.getConstant() <= 1)
      return false;
    Index most = max(min(trips / least, room), 1);
    if (OpBuilder builder(root); !sharing.test.empty()) {
      Value holds =
          sharing.test.materialize(builder, b.getLoc(), nest.getAnalysis());
      Value one = Index(1).getValue(b);
      most = Index(b, arith::SelectOp::create(b, holds, most.getValue(b), one));
    }
    // Slices begin at aligned elements, and at whole steps of a tile.
    int64_t multiple = std::min<int64_t>(least & -least, 64);
    length = max(ceilDiv(ceilDiv(trips, most), multiple), 1) * multiple;
    count = max(ceilDiv(trips, length), 1);
    if (count.is(1))
      return false;
    for (const Index &extent : extents)
      bounds.push_back(extent.getValue(b));
    dropPromisesOf(sharing.recurrences);
    return true;
  }

  /// Rows are padded, so that wide accesses stay aligned.
  void allocatePartials(const Index &slices) {
    constexpr int64_t rowMultiple = 16;
    ValueList sizes = {slices.getValue(b)};
    for (const Index &extent : extents)
      sizes.push_back((&extent == &extents.back()
                           ? ceilDiv(extent, rowMultiple) * rowMultiple
                           : extent)
                          .getValue(b));
    SmallVector<int64_t> shape(sizes.size(), ShapedType::kDynamic);
    for (Type type : loop.getResultTypes())
      partials.push_back(
          memref::AllocOp::create(b, MemRefType::get(shape, type), sizes));
  }

  void finish() {
    for (Value buffer : partials)
      memref::DeallocOp::create(b, buffer);
    root.erase();
  }

  using PointBody = function_ref<void(IRMapping &, ValueList point)>;

  /// A copy of the launch from its loop `depth` inwards, up to the sliced loop.
  scf::ForOp emitPoints(PointBody body, IRMapping &mapping,
                        ValueList point = {}) {
    size_t depth = point.size();
    if (depth == launch.size()) {
      for (Operation &op : getOpsBefore())
        b.clone(op, mapping);
      body(mapping, point);
      return nullptr;
    }
    scf::ForOp copy =
        emitFor(b, 0, extents[depth], 1, {}, [&](const Index &at, ValueRange) {
          point.push_back(at.getValue(b));
          mapping.map(launch[depth].getInductionVar(), point.back());
          emitPoints(body, mapping, point);
          return ValueList();
        });
    copy.setUpperBound(bounds[depth]);
    copy->setDiscardableAttrs(launch[depth]->getDiscardableAttrDictionary());
    return copy;
  }

  /// A launch over the first `slices`, each with all the points.
  scf::ForOp emitSlices(const Index &slices,
                        function_ref<void(const Index &slice)> body) {
    scf::ForOp outer =
        emitFor(b, 0, slices, 1, {}, [&](const Index &slice, ValueRange) {
          body(slice);
          return ValueList();
        });
    Schedule original = Schedule::of(root);
    setParallelDimension(outer, 0);
    Schedule{.launch = true,
             .team = launch.empty() ? machine.groupSize : original.team,
             .alternates = original.alternates}
        .attachTo(outer);
    if (root->hasAttr(variantAttrName))
      outer->setAttr(variantAttrName, b.getUnitAttr());
    return outer;
  }

  Index countTrips(const Index &slice) {
    return min(length, trips - slice * length);
  }

  ValueList emitSlice(const Index &slice, IRMapping mapping,
                      ValueRange starts) {
    Value first = (slice * length).getValue(b);
    Value own = countTrips(slice).getValue(b);
    auto copy = cast<scf::ForOp>(b.clone(*loop, mapping));
    copy.getInitArgsMutable().assign(starts);
    restrictLoop(copy, first, own);
    editSchedule(copy, [](Schedule &schedule) { schedule.slice = 0; });
    return copy.getResults();
  }

  /// A selection is made again among the slices' winners.
  ValueList combineAll(ValueRange running, ValueRange parts) {
    ValueList next(running);
    for (auto [k, recurrence] : llvm::enumerate(sharing.recurrences)) {
      if (recurrence.kind != Kind::Selection)
        next[k] = combine(b, recurrence, running[k], parts[k]);
      if (!recurrence.selection)
        continue;
      const auto &order = recurrence.selection->isBetter;
      const auto *strict = std::get_if<CmpIPredicate>(&order);
      Value wins =
          strict
              ? arith::CmpIOp::create(b, *strict, parts[k], running[k])
                    .getResult()
              : arith::CmpFOp::create(b, std::get<arith::CmpFPredicate>(order),
                                      parts[k], running[k]);
      for (unsigned position : recurrence.selection->positions)
        next[position] = arith::SelectOp::create(b, wins, parts[position],
                                                 running[position]);
    }
    return next;
  }

  /// `starts`, combined with the partial results of the first `slices`.
  ValueList emitTotals(const Index &slices, ValueRange starts,
                       ValueRange point) {
    scf::ForOp totals = emitFor(
        b, 0, slices, 1, starts, [&](const Index &slice, ValueRange running) {
          ValueList indices = {slice.getValue(b)};
          llvm::append_range(indices, point);
          return combineAll(running, loadEach(b, partials, indices));
        });
    Schedule{.shared = true}.attachTo(totals);
    return totals.getResults();
  }

  ValueList startSlice(const IRMapping &mapping) {
    ValueList starts = lookUp(mapping, loop.getInitArgs());
    for (auto [start, recurrence] :
         llvm::zip_equal(starts, sharing.recurrences))
      if (recurrence.kind != Kind::Selection)
        start = identityFor(b, recurrence, start.getType());
    return starts;
  }

  void emitOpsAfter(IRMapping mapping, ValueRange results) {
    mapping.map(loop.getResults(), results);
    for (Operation *op = loop->getNextNode(); op->getNextNode();
         op = op->getNextNode())
      b.clone(*op, mapping);
  }

  void sliceReduction() {
    // With points, a lone slice finishes its own work.
    Value isWhole =
        compare(b, CmpIPredicate::eq, count, launch.empty() ? 0 : 1);
    allocatePartials(launch.empty() ? count : count * min(count - 1, 1));
    auto emitPart = [&](const Index &slice, IRMapping &mapping,
                        ValueList point) {
      ValueList parts = emitSlice(slice, mapping, startSlice(mapping));
      auto store = [&] {
        point.insert(point.begin(), slice.getValue(b));
        storeEach(b, parts, partials, point);
        return ValueList();
      };
      auto complete = [&] {
        emitOpsAfter(mapping,
                     combineAll(lookUp(mapping, loop.getInitArgs()), parts));
        return ValueList();
      };
      if (launch.empty())
        store();
      else
        emitIf(b, isWhole, {}, complete, store);
    };
    scf::ForOp slices = emitSlices(count, [&](const Index &slice) {
      IRMapping mapping;
      emitPoints(
          [&](IRMapping &inside, ValueList point) {
            emitPart(slice, inside, std::move(point));
          },
          mapping);
    });
    if (launch.empty()) {
      loop->replaceAllUsesWith(emitTotals(count, loop.getInitArgs(), {}));
      return finish();
    }
    for (auto [k, each] : llvm::enumerate(findLaunchAt(slices))) {
      setParallelDimension(each, k);
      if (hasRequest(root))
        setRequest(each, getRequest(each));
    }

    emitIf(b, compare(b, CmpIPredicate::ne, count, 1), [&] {
      IRMapping mapping;
      scf::ForOp totals = emitPoints(
          [&](IRMapping &inside, const ValueList &point) {
            emitOpsAfter(
                inside,
                emitTotals(count, lookUp(inside, loop.getInitArgs()), point));
          },
          mapping);
      for (scf::ForOp each : findLaunchAt(totals)) {
        each->removeAttr(requestAttrName);
        Schedule{.launch = true, .alternates = true}.attachTo(each);
      }
      totals->setAttr(variantAttrName, b.getUnitAttr());
    });
    finish();
  }

  void sliceScan() {
    // No slice needs the total of the last.
    allocatePartials(count - 1);
    emitSlices(count - 1, [&](const Index &slice) {
      Index first = slice * length;
      scf::ForOp part =
          emitFor(b, 0, length, 1, startSlice({}),
                  [&](const Index &at, ValueRange running) {
                    return emitScanStep(b, loop, sharing, {},
                                        (first + at).getValue(b), running);
                  });
      Schedule{.grain = Schedule::of(loop).grain, .shared = true}.attachTo(
          part);
      storeEach(b, part.getResults(), partials, slice.getValue(b));
    });
    ValueList cells;
    if (!loop->use_empty())
      cells = allocateCells(b, loop.getResultTypes());
    emitSlices(count, [&](const Index &slice) {
      ValueList ends =
          emitSlice(slice, {}, emitTotals(slice, loop.getInitArgs(), {}));
      if (!cells.empty())
        emitIf(b, compare(b, CmpIPredicate::eq, slice + 1, count),
               [&] { storeEach(b, ends, cells, {}); });
    });
    if (!cells.empty())
      loop->replaceAllUsesWith(loadEach(b, cells, {}));
    llvm::append_range(partials, cells);
    finish();
  }

  Band launch;
  scf::ForOp loop, root;
  const Machine &machine;
  ImplicitLocOpBuilder b;
  Nest nest;
  Sharing sharing;
  SmallVector<Index> extents;
  /// The extents, outside the launch. A constant that was made inside would end
  /// its band.
  ValueList bounds;
  Index trips, length, count;
  ValueList partials;
};

} // namespace

/// Gives `launch` a version without tiles, for the shapes that would leave most
/// of each tile empty. Returns that version, if there is one.
static scf::ForOp versionThinShapes(const Band &launch) {
  scf::ForOp root = launch.front();
  if (llvm::all_of(launch, [](scf::ForOp loop) {
        return Schedule::of(loop).leastSide == 0;
      }))
    return nullptr;
  SmallVector<Band, 2> sides;
  Nest nest(root);
  if (std::optional<Contraction> found = Contraction::match(nest, launch))
    sides = {found->rows, found->columns};
  else
    for (scf::ForOp loop : launch)
      sides.push_back({loop});

  ImplicitLocOpBuilder b(root.getLoc(), root);
  Value isWide = arith::ConstantOp::create(b, b.getBoolAttr(true));
  for (const Band &side : sides) {
    int64_t least = Schedule::of(side.back()).leastSide;
    Index points = 1;
    if (least == 0)
      continue;
    for (scf::ForOp loop : side)
      points = points * clamp(Index(b, loop.getUpperBound()), 0, least);
    isWide = both(b, compare(b, CmpIPredicate::sge, points, least), isWide);
  }
  if (getConstantIntValue(isWide).value_or(0) != 0)
    return nullptr;

  // The copy has no lanes, to keep it short.
  auto thin = cast<scf::ForOp>(addFallback(root, isWide));
  thin->setAttr(variantAttrName, b.getUnitAttr());
  thin->walk([](scf::ForOp loop) {
    loop->removeAttr(requestAttrName);
    Schedule old = Schedule::of(loop);
    Schedule{.launch = old.launch,
             .grain = old.shared ? old.grain : 1,
             .shared = old.shared,
             .alternates = old.alternates,
             .slice = old.shared ? old.slice : 0}
        .attachTo(loop);
  });
  return thin;
}

static void sliceLaunch(scf::ForOp root, const Machine &machine) {
  Band launch = findLaunchAt(root);
  if (launch.empty() || root.getNumResults() != 0)
    return;
  for (auto loop : launch.back().getOps<scf::ForOp>())
    if (Schedule::of(loop).slice != 0) {
      makePerfect(launch);
      return Slicer(launch, loop, machine).run();
    }
}

void plan::prepareDistribution(func::FuncOp function, const Machine &machine) {
  auto isCandidate = [](Operation *op) {
    return isa<scf::ForOp>(op) && (isLaunch(op) || Schedule::of(op).slice != 0);
  };
  for (Operation *op : findOutermost(function, isCandidate)) {
    auto root = cast<scf::ForOp>(op);
    if (!isLaunch(root)) {
      // What is left of the loop must be able to run as a launch.
      if (!contains(root, isLaunch) &&
          isa<scf::IfOp, func::FuncOp>(root->getParentOp()))
        Slicer({}, root, machine).run();
      continue;
    }
    root = separateTerms(findLaunchAt(root));
    if (scf::ForOp thin = versionThinShapes(findLaunchAt(root)))
      sliceLaunch(thin, machine);
    sliceLaunch(root, machine);
  }
}
