#include "passes/PlanLaunches/GPU/GridLaunch.h"

#include "lib/IR/Loops.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"
#include "multiramp/IR/LaunchOps.h"
#include "passes/PlanLaunches/GPU/GroupReduction.h"
#include "passes/PlanLaunches/GPU/PrivateTables.h"
#include "passes/PlanLaunches/GPU/Scratch.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;
using arith::CmpIPredicate;

static int64_t countLanesInItem(scf::ForOp loop) {
  Schedule schedule = Schedule::of(loop);
  return schedule.launch      ? schedule.grain
         : schedule.lanes > 0 ? schedule.lanes
                              : getRequest(loop).front();
}

namespace {
/// One kernel for a launch.
struct KernelVariant {
  /// The points that a work-item takes along each dimension, densest last.
  SmallVector<int64_t> grains;
  /// What the host has tested.
  Alignments alignments;
  /// The first grain of the densest dimension lacks so many points.
  int64_t skew = 0;
};

class GridLaunch {
public:
  GridLaunch(const Band &loops, KernelWriter &kernels)
      : loop(loops.front()), kernels(kernels),
        groupSize(kernels.machine.groupSize),
        sharesRows(Schedule::of(loop).sharesRows), b(loop.getLoc(), loop),
        scratch(b, loops), launch(b, loops), combiner(launch.combiner),
        tables(launch, kernels.machine) {
    auto query = MaxGroupsOp::create(b);
    limits = {Index(b, query.getX()), Index(b, query.getY()),
              Index(b, query.getZ())};
  }

  ValueList emit() {
    KernelVariant variant = {launch.grains};
    if (!isLongBody(loop))
      variant.alignments =
          findWantedAlignments(loop, kernels.machine, countLanesInItem);
    // Each point of a grain has its own private arrays, whose masked accesses
    // take a branch for each lane.
    else if (containsOp<memref::AllocaOp>(loop) && combiner.isExact())
      llvm::fill(variant.grains, 1);
    if (!variant.alignments.empty() && !reduces() && !launch.hasInnerLoops())
      variant.skew = findSkew(launch);
    if (wantsRemarks(loop))
      explain(variant);
    launch.checkPointCount();
    if (reduces())
      prepareReduction(variant);
    if (variant.alignments.empty())
      dispatch(variant, "launch");
    else
      dispatchByAlignment(variant);
    if (reduces())
      finishReduction();
    return cells;
  }

private:
  bool reduces() const { return !combiner.getTypes().empty(); }

  void explain(const KernelVariant &variant) {
    if (!wantsRemarks(b.getBlock()->getParentOp()))
      return;
    int64_t points = llvm::product_of(variant.grains);
    emitTaggedRemark(b.getLoc(), RemarkTag::Launch)
        << "launch runs as a grid" << (reduces() ? " that reduces" : "")
        << ", with induction variable "
        << getParallelDimension(launch.getInnermost()) << " on x and " << points
        << (points == 1 ? " point" : " points") << " for each work-item";
    // If the loop keeps any lanes, the vectorizer emits the remark for its
    // request.
    if (hasRequest(loop) && points == 1)
      emitTaggedRemark(b.getLoc(), RemarkTag::Vectorized)
          << "vectorized: each lane is a work-item";
  }

  void dispatchByAlignment(const KernelVariant &variant) {
    // Without wide accesses, one point for each work-item coalesces best. The
    // grain is kept if it serves reuse, or if it affects rounding, since a
    // result must not depend on alignment.
    KernelVariant narrow = variant;
    narrow.alignments.clear();
    narrow.skew = 0;
    if (!sharesRows && combiner.isExact())
      llvm::fill(narrow.grains, 1);

    auto wide = [&] {
      dispatch(variant, "launch");
      return ValueList();
    };
    auto unaligned = [&] {
      dispatch(narrow, "unaligned")->setAttr(variantAttrName, b.getUnitAttr());
      return ValueList();
    };
    emitIf(b, testAlignments(b, variant.alignments), {}, wide, unaligned);
  }

  /// The densest dimension is first.
  SmallVector<Index> countGrains(const KernelVariant &variant) const {
    SmallVector<Index> counts;
    for (unsigned k : llvm::reverse(llvm::seq(launch.getRank())))
      counts.push_back(
          ceilDiv(launch.extents[k] + (counts.empty() ? variant.skew : 0),
                  variant.grains[k]));
    return counts;
  }

  gpu::GPUFuncOp dispatch(const KernelVariant &variant, StringRef role) {
    SmallVector<Index> grains = countGrains(variant);
    // A reduction launches no idle work-items, so those that have a value come
    // first in each group.
    ItemMapping mapping(grains,
                        sharesRows && !reduces()
                            ? std::optional(kernels.machine.subgroupSize)
                            : std::nullopt);
    Index items = mapping.getItems();
    Grid groups = {partialCount, 1, 1};
    if (!reduces()) {
      // Each group merges its tables once, so fewer groups do less of that.
      Index count = tables.empty() ? ceilDiv(items, groupSize)
                                   : countCombiningGroups(variant);
      groups = foldGrid(scratch.limitGroups(count, groupSize), limits);
    }
    Index gridItems = product(groups) * groupSize;
    scratch.allocate(min(items, gridItems));

    auto emitBody = [&](gpu::GPUFuncOp kernel) {
      Index group = getGroupNumber();
      Index groupStart = group * groupSize;
      Index first = groupStart + getLocalId();
      auto takeItem = [&](const Index &item, ValueRange accumulator) {
        SmallVector<Index> grain = mapping.locate(item);
        if (!mapping.overhangs())
          return emitGrain(variant, grain, accumulator);
        emitIf(b, compare(b, CmpIPredicate::ult, grain.front(), grains.front()),
               [&] { emitGrain(variant, grain, {}); });
        return ValueList();
      };
      Index stride = getGroupCount() * groupSize;
      scf::ForOp walk = emitFor(b, first, items, stride,
                                combiner.emptyAccumulator(b), takeItem);
      scratch.assignSlices(walk, first);
      tables.applyTo(kernel, walk);
      if (reduces())
        emitPartial(kernel, walk.getResults(), group, items);
    };
    gpu::GPUFuncOp kernel = kernels.launch(
        b, {role, groups, groupSize, variant.alignments}, emitBody);
    scratch.free();
    return kernel;
  }

  template <typename QueryOp>
  Index query(gpu::Dimension axis) {
    return {b, QueryOp::create(b, axis)};
  }

  Index getLocalId() { return query<gpu::ThreadIdOp>(gpu::Dimension::x); }

  /// A reduction's grid has only x.
  ArrayRef<gpu::Dimension> getAxes() const {
    static constexpr gpu::Dimension axes[] = {
        gpu::Dimension::z, gpu::Dimension::y, gpu::Dimension::x};
    return ArrayRef(axes).take_back(reduces() ? 1 : 3);
  }

  Index getGroupNumber() {
    Index number = 0;
    for (gpu::Dimension axis : getAxes()) {
      number = number * query<gpu::GridDimOp>(axis);
      number = number + query<gpu::BlockIdOp>(axis);
    }
    return number;
  }

  Index getGroupCount() {
    Index count = 1;
    for (gpu::Dimension axis : getAxes())
      count = count * query<gpu::GridDimOp>(axis);
    return count;
  }

  ValueList emitGrain(const KernelVariant &variant, ArrayRef<Index> grain,
                      ValueRange accumulator) {
    SmallVector<BoxSide> sides;
    for (unsigned k : llvm::seq(launch.getRank())) {
      const Index &at = grain[launch.getRank() - 1 - k];
      sides.push_back(
          variant.grains[k] == 1
              ? BoxSide{k, at}
              : launch.sideOfGrains(k, at, at + 1, variant.grains[k]));
    }
    if (launch.hasInnerLoops())
      return launch.emitBox(sides, accumulator);

    // A GPU has no masked accesses, so the few points of a partial grain go one
    // by one.
    SmallVector<BoxSide> full = sides;
    Value isFull = arith::ConstantOp::create(b, b.getBoolAttr(true));
    if (variant.skew != 0) {
      BoxSide &dense = full.back();
      dense.begin = dense.begin - variant.skew;
      sides.back().begin = max(dense.begin, 0);
      sides.back().end = min(dense.begin + dense.grain, launch.extents.back());
      isFull = compare(b, CmpIPredicate::sge, dense.begin, 0);
    }
    for (BoxSide &side : full) {
      bool isSkewed = variant.skew != 0 && &side == &full.back();
      if (!isSkewed && launch.isWholeGrains(side.dimension, side.grain))
        continue;
      side.end = side.begin + side.grain;
      Value fits = compare(b, CmpIPredicate::sle, *side.end,
                           launch.extents[side.dimension]);
      isFull = b.createOrFold<arith::AndIOp>(fits, isFull);
    }
    return emitIf(
        b, isFull, accumulator.getTypes(),
        [&] { return launch.emitBox(full, accumulator); },
        [&] {
          return launch.emitBox(sides, accumulator, /*keepsLanes=*/false);
        });
  }

  // A reduction. Each group of the first dispatch leaves one partial result,
  // and a second dispatch of one group combines them. A lone group does both.

  Index countCombiningGroups(const KernelVariant &variant) const {
    Index cost = launch.estimateCost(kernels.onDevice) *
                 llvm::product_of(variant.grains);
    return reductionGroups(product(countGrains(variant)), cost, limits[0],
                           kernels.machine);
  }

  void prepareReduction(const KernelVariant &variant) {
    partialCount =
        scratch.limitGroups(countCombiningGroups(variant), groupSize);
    cells = allocateCells(b, combiner.getTypes());
    if (partialCount.is(1))
      return;
    for (Type type : combiner.getTypes())
      partials.push_back(memref::AllocOp::create(
          b, MemRefType::get({ShapedType::kDynamic}, type),
          partialCount.getValue(b)));
  }

  /// How many of a group's items have a value, if `items` come from its first
  /// on. With an identity, all of them have.
  Index countValid(const Index &items) const {
    return combiner.hasIdentity() ? groupSize : min(items, groupSize);
  }

  void storeResults(ValueRange total, const Index &count) {
    ValueList results = combiner.combineIf(
        b, compare(b, CmpIPredicate::ne, count, 0), loop.getInitArgs(),
        [&] { return ValueList(total); });
    storeEach(b, results, cells, {});
  }

  void emitPartial(gpu::GPUFuncOp kernel, ValueRange accumulator,
                   const Index &group, const Index &items) {
    Index count = countValid(items - group * groupSize);
    auto finish = [&](ValueRange total) {
      auto alone = [&] {
        storeResults(total, count);
        return ValueList();
      };
      auto oneOfMany = [&] {
        storeEach(b, total, partials, group.getValue(b));
        return ValueList();
      };
      emitIf(b, compare(b, CmpIPredicate::eq, partialCount, 1), {}, alone,
             oneOfMany);
    };
    emitGroupReduction(b, kernel, kernels.machine, combiner,
                       combiner.valuesOf(accumulator), count, finish);
  }

  void finishReduction() {
    auto emitBody = [&](gpu::GPUFuncOp kernel) {
      auto takePartial = [&](const Index &partial, ValueRange accumulator) {
        return combiner.accumulate(b, accumulator,
                                   loadEach(b, partials, partial.getValue(b)));
      };
      Index first = getLocalId();
      scf::ForOp walk = emitFor(b, first, partialCount, groupSize,
                                combiner.emptyAccumulator(b), takePartial);
      emitGroupReduction(b, kernel, kernels.machine, combiner,
                         combiner.valuesOf(walk.getResults()),
                         countValid(partialCount),
                         [&](ValueRange total) { storeResults(total, 1); });
    };
    emitIf(b, compare(b, CmpIPredicate::ne, partialCount, 1), [&] {
      kernels.launch(b, {.role = "finish", .groupSize = groupSize}, emitBody);
    });
    for (Value buffer : partials)
      memref::DeallocOp::create(b, buffer);
  }

  scf::ForOp loop;
  KernelWriter &kernels;
  int64_t groupSize;
  bool sharesRows;
  ImplicitLocOpBuilder b;
  Scratch scratch;
  Launch launch;
  const Combiner &combiner;
  PrivateTables tables;
  Grid limits;

  Index partialCount;
  ValueList partials, cells;
};
} // namespace

ValueList plan::emitGridLaunch(const Band &loops, KernelWriter &kernels) {
  return GridLaunch(loops, kernels).emit();
}
