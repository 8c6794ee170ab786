#include "passes/PlanLaunches/GridLaunch.h"

#include "lib/IR/Requests.h"
#include "multiramp/IR/LaunchOps.h"
#include "passes/PlanLaunches/GroupReduction.h"
#include "passes/PlanLaunches/Scratch.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;
using arith::CmpIPredicate;

namespace {
class GridLaunch {
public:
  GridLaunch(scf::ParallelOp loop, Kernels &kernels)
      : loop(loop), kernels(kernels), groupSize(kernels.options.groupSize),
        b(loop.getLoc(), loop), scratch(b, loop), launch(b, loop),
        combiner(launch.combiner) {
    auto query = MaxGroupsOp::create(b);
    limits = {Index(b, query.getX()), Index(b, query.getY()),
              Index(b, query.getZ())};
  }

  ValueList emit() {
    Tiling tiling = chooseTiling(launch);
    explain(tiling);
    checkPointCount();
    if (reduces())
      prepareReduction(tiling);
    if (tiling.alignments.empty())
      dispatch(tiling, "launch");
    else
      dispatchByAlignment(tiling);
    if (reduces())
      finishReduction();
    return cells;
  }

private:
  bool reduces() const { return !combiner.getTypes().empty(); }

  void explain(const Tiling &tiling) {
    int64_t points = llvm::product_of(tiling.lanes);
    emitTaggedRemark(b.getLoc(), RemarkTag::Launch)
        << "launch runs as a grid" << (reduces() ? " that reduces" : "")
        << ", with induction variable " << tiling.order.front() << " on x and "
        << points << (points == 1 ? " point" : " points")
        << " for each work-item";
    // The vectorizer speaks for a request that leaves it any lanes.
    if (hasRequest(loop) && points == 1)
      emitTaggedRemark(b.getLoc(), RemarkTag::Vectorized)
          << "vectorized: each lane is a work-item";
  }

  /// The points are numbered by one index, which must not wrap.
  void checkPointCount() {
    Index room = int64_t{1} << 62;
    for (const Index &extent : launch.extents)
      room = room / max(extent, 1);
    Value fits = compare(b, CmpIPredicate::ne, room, 0);
    for (const Index &extent : launch.extents)
      fits = b.createOrFold<arith::OrIOp>(
          fits, compare(b, CmpIPredicate::eq, extent, 0));
    if (launch.getRank() > 1 && !matchPattern(fits, m_One()))
      CheckOp::create(b, fits, "a launch has more than 2^62 points",
                      ValueRange());
  }

  void dispatchByAlignment(const Tiling &tiling) {
    Value isAligned = arith::ConstantOp::create(b, b.getBoolAttr(true));
    for (auto [buffer, bytes] : tiling.alignments)
      isAligned = b.createOrFold<arith::AndIOp>(
          IsAlignedOp::create(b, buffer, bytes), isAligned);

    // Without wide accesses, one point for each item coalesces best. But a tile
    // may be there for reuse, and alignment must not change a rounding.
    Tiling narrow = tiling;
    narrow.alignments.clear();
    if (!tiling.sharesRows && combiner.isExact())
      llvm::fill(narrow.lanes, 1);

    auto wide = [&] {
      dispatch(tiling, "launch");
      return ValueList();
    };
    auto unaligned = [&] {
      dispatch(narrow, "unaligned")->setAttr(variantAttrName, b.getUnitAttr());
      return ValueList();
    };
    emitIf(b, isAligned, {}, wide, unaligned);
  }

  SmallVector<Index> countTiles(const Tiling &tiling) const {
    return llvm::map_to_vector(tiling.order, [&](unsigned k) {
      return ceilDiv(launch.extents[k], tiling.lanes[k]);
    });
  }

  gpu::GPUFuncOp dispatch(const Tiling &tiling, StringRef role) {
    SmallVector<Index> tiles = countTiles(tiling);
    // A reduction has no idle items, so that those with a value come first.
    ItemMapping mapping(tiles, tiling.sharesRows && !reduces()
                                   ? std::optional(kernels.options.warpSize)
                                   : std::nullopt);
    Index items = mapping.getItems();
    Grid groups = {partialCount, 1, 1};
    if (!reduces())
      groups = foldGrid(
          scratch.limitGroups(ceilDiv(items, groupSize), groupSize), limits);
    Index gridItems = product(groups) * groupSize;
    scratch.allocate(min(items, gridItems));

    auto emitBody = [&](gpu::GPUFuncOp kernel) {
      Index group = getGroupNumber();
      Index first = group * groupSize + getLocalId();
      auto takeItem = [&](const Index &item, ValueRange accumulator) {
        SmallVector<Index> tile = mapping.locate(item);
        if (!mapping.overhangs())
          return emitTile(tiling, tile, accumulator);
        emitIf(b, compare(b, CmpIPredicate::ult, tile.front(), tiles.front()),
               [&] { emitTile(tiling, tile, {}); });
        return ValueList();
      };
      scf::ForOp walk = emitFor(b, first, items, getGroupCount() * groupSize,
                                combiner.emptyAccumulator(b), takeItem);
      scratch.assignSlices(walk, first);
      if (reduces())
        emitPartial(kernel, walk.getResults(), group, items);
    };
    gpu::GPUFuncOp kernel = kernels.launch(
        b, {role, groups, groupSize, tiling.alignments}, emitBody);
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

  ValueList emitTile(const Tiling &tiling, ArrayRef<Index> tile,
                     ValueRange accumulator) {
    SmallVector<Side> sides;
    for (auto [k, at] : llvm::reverse(llvm::zip(tiling.order, tile)))
      sides.push_back(tiling.lanes[k] == 1
                          ? Side{k, at}
                          : launch.sideOfTiles(k, at, at + 1, tiling.lanes[k]));
    if (launch.hasInnerLoops())
      return launch.emitBox(sides, accumulator);

    // A GPU has no masked accesses, so the few points of an edge go one by one.
    SmallVector<Side> full = sides;
    Value isFull = arith::ConstantOp::create(b, b.getBoolAttr(true));
    for (Side &side : full) {
      if (launch.isWholeTiles(side.dimension, side.lanes))
        continue;
      side.end = side.begin + side.lanes;
      Value fits = compare(b, CmpIPredicate::sle, *side.end,
                           launch.extents[side.dimension]);
      isFull = b.createOrFold<arith::AndIOp>(fits, isFull);
    }
    return emitIf(
        b, isFull, accumulator.getTypes(),
        [&] { return launch.emitBox(full, accumulator); },
        [&] { return launch.emitSerialBox(sides, accumulator); });
  }

  // A reduction. Each group of the first dispatch leaves one partial result,
  // and a second dispatch of one group combines them. A lone group does both.

  void prepareReduction(const Tiling &tiling) {
    Index cost =
        launch.estimateCost(kernels.onDevice) * llvm::product_of(tiling.lanes);
    partialCount =
        scratch.limitGroups(reductionGroups(product(countTiles(tiling)), cost,
                                            groupSize, limits[0]),
                            groupSize);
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
        b, compare(b, CmpIPredicate::ne, count, 0), loop.getInitVals(),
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
    emitGroupReduction(b, kernel, kernels.options, combiner,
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
      emitGroupReduction(b, kernel, kernels.options, combiner,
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

  scf::ParallelOp loop;
  Kernels &kernels;
  int64_t groupSize;
  ImplicitLocOpBuilder b;
  Scratch scratch;
  Launch launch;
  const Combiner &combiner;
  Grid limits;

  Index partialCount;
  ValueList partials, cells;
};
} // namespace

ValueList plan::emitGridLaunch(scf::ParallelOp loop, Kernels &kernels) {
  return GridLaunch(loop, kernels).emit();
}
