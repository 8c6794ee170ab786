// A launch whose loads are dense along one loop, and whose stores along
// another. A group loads its tile along the first, exchanges it through local
// memory, and runs the rest of the body along the second.

#include "passes/PlanLaunches/Distribute/Distribute.h"

#include "lib/Analysis/Reuse.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Remarks.h"
#include "lib/IR/Schedule.h"
#include "passes/PlanLaunches/Distribute/LocalArray.h"
#include "passes/PlanLaunches/Distribute/Staging.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

/// Of the elements that are accessed densely along `loop`.
static int64_t findWidestBytes(Nest &nest, scf::ForOp loop) {
  int64_t widest = 1;
  for (const MemoryAccess &access : nest.getAccesses())
    if (nest.strideOf(access, loop).isNear())
      widest = std::max(widest, elementByteSize(access.getElementType()));
  return widest;
}

bool plan::emitTransposedTiles(const Band &loops, KernelWriter &kernels) {
  auto hasTile = [](scf::ForOp loop) { return Schedule::of(loop).tile != 0; };
  scf::ForOp root = loops.front(), innermost = loops.back();
  const auto *rowLoop = llvm::find_if(loops, hasTile);
  if (*rowLoop == innermost)
    return false;
  const Machine &machine = kernels.machine;
  ImplicitLocOpBuilder b(root.getLoc(), root);
  Launch launch(b, loops);
  Nest nest(root);
  TileGrid grid(launch, {*rowLoop}, {innermost});
  ValueList loads = findTransposedLoads(nest, loops, *rowLoop);
  if (loads.empty() || !grid.isValid())
    return false;

  Runs runs(machine, grid.height, grid.width, findWidestBytes(nest, innermost));
  SmallVector<Staging, 1> stagings;
  int64_t localBytes = 0;
  for (Value load : loads) {
    auto countReads = [&](int64_t pitch) {
      return runs.length * countPasses(runs.read(1, pitch), 1,
                                       elementByteSize(load.getType()), pitch);
    };
    stagings.emplace_back(machine, root, load, grid.width, grid.height,
                          Staging::Readers{{16, 8, 4}, countReads});
    localBytes += stagings.back().countBytes();
  }
  if (localBytes >= machine.localBytes)
    return false;
  if (wantsRemarks(root))
    emitTaggedRemark(b.getLoc(), RemarkTag::Launch)
        << "launch runs as a grid of " << grid.height << "x" << grid.width
        << " tiles, which are transposed in local memory";
  reportDealtRequest(root);

  launch.checkPointCount();
  GroupTasks tasks = {"tiles",
                      grid.countTiles(),
                      {},
                      findWantedAlignments(root, machine, [&](scf::ForOp loop) {
                        return Schedule::of(loop).tile;
                      })};
  tasks.groups = fitGrid(b, tasks.count);
  launchGroups(b, kernels, tasks, [&](Group &group, const Index &tile) {
    TilePlace place = grid.locate(b, tile);
    Value always = arith::ConstantOp::create(b, b.getBoolAttr(true));
    SmallVector<Staging::Pending, 1> pending;
    for (auto [load, staging] : llvm::zip_equal(loads, stagings))
      pending.push_back(staging.start(
          group,
          {{grid.columns, place.firstColumn},
           {grid.rows, place.firstRow},
           place.batch},
          group.allocateLocal(load.getType(), staging.countElements()), 0,
          always));
    Staging::finish(group, pending);

    auto emitPoint = [&](IRMapping &mapping, const Index &row,
                         const Index &column) {
      for (auto [load, staging, staged] :
           llvm::zip_equal(loads, stagings, pending)) {
        Value at = (column * staging.getPitch() + row).getValue(b);
        mapping.map(load,
                    memref::LoadOp::create(b, staged.array, at).getResult());
      }
      for (Operation &op : innermost.getBody()->without_terminator())
        if (op.getNumResults() == 0 ||
            !llvm::is_contained(loads, op.getResult(0)))
          b.clone(op, mapping);
    };
    emitRuns(
        group, runs, grid, place, [](const Index &row) { return row; },
        emitPoint);
  });
  return true;
}
