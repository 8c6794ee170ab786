#include "passes/PlanLaunches/Tiling.h"

#include "lib/Analysis/MemoryAccess.h"
#include "lib/IR/Requests.h"
#include "passes/PlanLaunches/Density.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

/// The widest access of one work-item, on every GPU.
static constexpr int64_t maxAccessBytes = 16;

/// Beyond the dense dimension, lanes only pay by reuse, and cost registers.
static constexpr int64_t maxOuterLanes = 4;
static constexpr int64_t maxLanesInTile = 32;

/// Up to this stride, a load is dense and its lanes are shuffled out.
static constexpr double maxDenseStride = 4;

static int64_t lanesInAccess(ArrayRef<ScalarAccess> accesses, Value variable) {
  int64_t widest = 0;
  for (const ScalarAccess &access : accesses)
    if (access.estimateStride(variable) > 0)
      widest = std::max(widest, access.getElementBytes());
  return maxAccessBytes / (widest ? widest : 4);
}

static Block &bodyOf(Operation *loop) { return loop->getRegion(0).front(); }

void plan::lowerRequests(Operation *op) {
  op->walk([](Operation *loop) {
    if (!hasRequest(loop))
      return;
    SmallVector<ScalarAccess> accesses = collectAccesses(bodyOf(loop));
    SmallVector<int64_t> lanes = getRequest(loop);
    for (auto [count, variable] : llvm::zip(lanes, bodyOf(loop).getArguments()))
      count = std::min(count, lanesInAccess(accesses, variable));
    setRequest(loop, lanes);
  });
}

static int64_t powerOfTwoAtMost(int64_t count) {
  return static_cast<int64_t>(llvm::bit_floor(static_cast<uint64_t>(count)));
}

static SmallVector<int64_t> chooseLanes(const Launch &launch,
                                        const Tiling &tiling) {
  SmallVector<int64_t> lanes = getRequest(launch.getBody()->getParentOp());
  int64_t room = launch.combiner.hasIdentity() ? maxLanesInTile : 1;
  for (unsigned k : tiling.order) {
    int64_t most = std::min(lanes[k], room);
    if (k != tiling.order.front())
      most = std::min(most, tiling.sharesRows ? maxOuterLanes : 1);
    const Index &extent = launch.extents[k];
    bool takesAll = extent.isConstant() && extent.getConstant() <= most;
    lanes[k] = takesAll ? std::max<int64_t>(extent.getConstant(), 1)
                        : powerOfTwoAtMost(most);
    room /= lanes[k];
  }
  return lanes;
}

/// False if the type rules out that every row is aligned.
static bool mayBeAligned(MemRefType type, int64_t elements) {
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  return succeeded(type.getStridesAndOffset(strides, offset)) &&
         llvm::is_contained(strides, 1) &&
         llvm::all_of(strides, [&](int64_t stride) {
           return stride == 1 || ShapedType::isDynamic(stride) ||
                  stride % elements == 0;
         });
}

/// Notes the alignment that the lanes of `loop` want of buffers from outside
/// `launch`.
static void noteAlignments(Operation *loop, ArrayRef<int64_t> lanes,
                           Operation *launch, Alignments &alignments) {
  for (const ScalarAccess &access : collectAccesses(bodyOf(loop))) {
    if (isDefinedInside(access.memref, launch))
      continue;
    for (auto [count, variable] :
         llvm::zip(lanes, bodyOf(loop).getArguments())) {
      double stride = access.estimateStride(variable);
      int64_t elements = count & -count;
      if (stride < 1 || stride > maxDenseStride || elements == 1 ||
          !mayBeAligned(access.memref.getType(), elements))
        continue;
      int64_t &bytes = alignments[access.memref];
      bytes = std::max(bytes, elements * access.getElementBytes());
    }
  }
}

Tiling plan::chooseTiling(const Launch &launch) {
  Operation *loop = launch.getBody()->getParentOp();
  lowerRequests(loop);
  Density density = findDensity(*launch.getBody());
  Tiling tiling;
  tiling.order = density.order;
  tiling.sharesRows = launch.hasInnerLoops() || !density.isUnanimous;
  tiling.lanes = chooseLanes(launch, tiling);

  noteAlignments(loop, tiling.lanes, loop, tiling.alignments);
  launch.getBody()->walk([&](Operation *inner) {
    if (hasRequest(inner))
      noteAlignments(inner, getRequest(inner), loop, tiling.alignments);
  });
  return tiling;
}
