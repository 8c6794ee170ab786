// Runs some stages tile by tile, with temporaries that hold one tile. See
// lib/Analysis/TileGroup.h for which iterations each stage runs.

#include "passes/TransformLoops/Steps.h"

#include "lib/Analysis/Describe.h"
#include "lib/Analysis/TileGroup.h"
#include "lib/IR/Elements.h"
#include "lib/Transforms/Loops.h"
#include "passes/TransformLoops/Support.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::transform;

/// A size near `size` that divides `extent`, if there is one. Equal tiles have
/// constant trip counts, and so need no code for remainders.
static int64_t evenOut(int64_t size, int64_t extent) {
  constexpr int64_t maxTries = 1024;
  int64_t count = llvm::divideCeilSigned(std::max<int64_t>(extent, 1), size);
  for (int64_t more = 0; more <= std::min(count / 2, maxTries); ++more)
    if (extent > 0 && extent % (count + more) == 0)
      return extent / (count + more);
  return size;
}

namespace {
class Tiling {
public:
  Tiling(ArrayRef<Stage> stages, TileGroup group, IndexAnalysis &analysis)
      : stages(stages), group(std::move(group)), analysis(analysis),
        b(stages.back().getRoot().getLoc(), stages.back().getRoot()) {}

  void apply(ArrayRef<Schedule> schedules) {
    for (auto [k, schedule] : llvm::enumerate(schedules)) {
      extents.push_back(findExtent(k));
      sizes.push_back(schedule.block);
    }
    for (auto [k, schedule] : llvm::enumerate(schedules))
      if (schedule.blockBytes > 0)
        sizes[k] = fitToBytes(k, schedule);

    SmallVector<Index> counts;
    for (auto [extent, size] : llvm::zip_equal(extents, sizes))
      counts.push_back(ceilDiv(extent, size));
    Band tiles;
    for (const Index &count : counts)
      tiles.push_back(enterLoop(b, count));
    markIndependent(tiles);
    for (auto [loop, size] : llvm::zip_equal(tiles, sizes))
      starts.push_back(Index(b, loop.getInductionVar()) * size);

    for (auto [buffer, writer] : group.temporaries)
      shrink(buffer, writer);
    for (auto [position, stage] : llvm::enumerate(stages)) {
      for (size_t k = 0; k < sizes.size(); ++k)
        restrictToTile(stage.band[k], group.loops[k].windows[position], k);
      stage.getRoot()->moveBefore(b.getInsertionBlock(), b.getInsertionPoint());
      hoistInvariants(stage.getRoot());
    }
  }

private:
  /// The tiles cover every iteration of the pinned stages.
  Index findExtent(size_t k) {
    std::optional<Index> extent;
    SmallVector<Polynomial> seen;
    for (auto [stage, isPinned] : llvm::zip_equal(stages, group.isPinned)) {
      scf::ForOp loop = stage.band[k];
      Polynomial count = analysis.polynomial(loop.getUpperBound());
      if (!isPinned || llvm::is_contained(seen, count))
        continue;
      seen.push_back(count);
      Index trips = tripsOf(b, loop);
      extent = extent ? max(*extent, trips) : trips;
    }
    soleCounts.push_back(seen.size() == 1 ? std::optional(seen.front())
                                          : std::nullopt);
    return extent.value_or(0);
  }

  /// The bytes that one more iteration along `k` adds to a tile, and those of
  /// the operands that every tile along `k` reads whole.
  std::pair<Index, Index> estimateBytes(size_t k) {
    Index moving = 0, shared = 0;
    DenseSet<Value> seen;
    for (const Stage &stage : stages) {
      for (const MemoryAccess &access : stage.accesses) {
        if (access.address.isLinear ||
            !seen.insert(access.address.buffer).second)
          continue;
        SmallVector<unsigned> fixed;
        SmallVector<Index> factors;
        bool moves = false;
        for (size_t other = 0; other < sizes.size(); ++other)
          for (auto [dim, subscript] :
               llvm::enumerate(access.address.subscripts))
            if (Window::of(analysis, subscript, stage.band[other])) {
              fixed.push_back(dim);
              moves |= other == k;
              if (other != k)
                factors.push_back(min(sizes[other], extents[other]));
            }
        factors.push_back(estimateSliceBytes(b, access.address.buffer, fixed));
        Index &total = moves ? moving : shared;
        total = total + estimateProduct(factors);
      }
    }
    return {moving, shared};
  }

  Index fitToBytes(size_t k, const Schedule &schedule) {
    // So many tiles are left for threads, where the loop is long enough.
    constexpr int64_t leastTiles = 16;
    auto [moving, shared] = estimateBytes(k);
    Index size = schedule.blockBytes / max(moving, 1);
    if (k == 0)
      size = min(size, extents[k] / leastTiles);
    size = max(size / schedule.block, 1) * schedule.block;
    if (size.isConstant() && extents[k].isConstant())
      size = evenOut(size.getConstant(), extents[k].getConstant());
    if (schedule.leastBytes == 0)
      return size;
    // Each tile would fetch those operands from memory again.
    Value isTooMuch =
        compare(b, arith::CmpIPredicate::sgt, shared, schedule.leastBytes);
    Value whole = max(extents[k], 1).getValue(b);
    return {
        b, b.createOrFold<arith::SelectOp>(isTooMuch, whole, size.getValue(b))};
  }

  Index firstOf(const Window &window, size_t k) const {
    return starts[k] * window.scale + window.offsets.min;
  }
  Index countOf(const Window &window, size_t k) const {
    return (sizes[k] - 1) * window.scale +
           (window.offsets.max - window.offsets.min + 1);
  }

  void shrink(Value buffer, size_t writer) {
    auto type = cast<MemRefType>(buffer.getType());
    SmallVector<Index> shape;
    for (unsigned dim : llvm::seq<unsigned>(type.getRank()))
      shape.push_back(sizeOf(b, buffer, dim));
    SmallVector<std::pair<unsigned, Value>> origins;
    for (size_t k = 0; k < sizes.size(); ++k) {
      const Window &window = group.loops[k].windows[writer];
      unsigned dim = group.loops[k].dimensions.at(buffer);
      // Rows stay aligned, for 64 bytes of any element.
      int64_t multiple = dim + 1 == shape.size() && dim > 0 && !sizes[k].is(1)
                             ? 64 / elementByteSize(type)
                             : 1;
      shape[dim] = ceilDiv(countOf(window, k), multiple) * multiple;
      origins.emplace_back(dim, firstOf(window, k).getValue(b));
    }
    Value scratch = allocateScratch(b, shape, type.getElementType());
    for (Operation *user : llvm::to_vector(buffer.getUsers())) {
      std::optional<AccessOperands> access = AccessOperands::of(user);
      if (!access)
        continue;
      access->memref->set(scratch);
      OpBuilder builder(user);
      for (auto [dim, origin] : origins) {
        OpOperand &subscript = access->indices[dim];
        subscript.set(arith::SubIOp::create(builder, user->getLoc(),
                                            subscript.get(), origin));
      }
    }
    eraseAllocation(buffer.getDefiningOp());
  }

  void restrictToTile(scf::ForOp loop, const Window &window, size_t k) {
    Index first = firstOf(window, k), count = countOf(window, k);
    Index trips = tripsOf(b, loop);
    if (window.offsets.min < 0) {
      Index missing = max(0 - first, 0);
      trips = min(trips, first + count);
      first = first + missing;
    }
    // Tiles that divide the loop's own range are all full.
    bool divides = sizes[k].is(1) ||
                   (sizes[k].isConstant() && extents[k].isConstant() &&
                    extents[k].getConstant() % sizes[k].getConstant() == 0);
    bool isAlwaysFull =
        divides && window.offsets.max == 0 && window.scale == 1 &&
        window.offsets.min == 0 &&
        soleCounts[k] == analysis.polynomial(loop.getUpperBound());
    Value start = first.getValue(b);
    restrictLoop(
        loop, start,
        (isAlwaysFull ? count : min(trips - first, count)).getValue(b));
  }

  ArrayRef<Stage> stages;
  TileGroup group;
  IndexAnalysis &analysis;
  ImplicitLocOpBuilder b;
  /// For each shared loop: the iterations that the tiles cover, those in one
  /// tile, and the first of the current tile.
  SmallVector<Index> extents, sizes, starts;
  /// The trip count behind each extent, if the pinned stages agree on one.
  SmallVector<std::optional<Polynomial>> soleCounts;
};
} // namespace

void transform::tileStages(scf::ForOp last, size_t count) {
  SmallVector<Schedule, 4> schedules;
  for (scf::ForOp loop : findBand(last)) {
    if (Schedule::of(loop).block == 0)
      break;
    schedules.push_back(Schedule::of(loop));
    editSchedule(loop, [](Schedule &left) {
      left.block = left.blockBytes = left.leastBytes = 0;
    });
  }
  IndexAnalysis analysis;
  Stages stages = findStagesUpTo(last, count, analysis);
  if (stages.empty() || schedules.empty())
    return;
  TileGroup group = TileGroup::analyze(stages, analysis);
  if (group.loops.size() < schedules.size())
    return;

  for (const Stage &stage : ArrayRef(stages).drop_back())
    report(stage.getRoot(), "fused: computed for each tile of " +
                                describe("nest", last.getLoc()));
  delayDeallocations(stages.front().getRoot(), last);
  Tiling(stages, std::move(group), analysis).apply(schedules);
}
