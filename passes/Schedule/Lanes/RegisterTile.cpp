#include "passes/Schedule/Lanes/RegisterTile.h"

#include "lib/IR/Elements.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Walks.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

int64_t schedule::countLanes(ArrayRef<TileLoop *> loops) {
  int64_t lanes = 1;
  for (TileLoop *loop : loops)
    lanes *= loop->getLanes();
  return lanes;
}

RegisterTile::RegisterTile(Nest &nest, const Machine &machine)
    : nest(nest), machine(machine), accesses(nest.getCommutingAccesses()) {
  for (NestLoop &loop : nest.getLoops()) {
    if (!wantsLanes(loop.op))
      continue;
    Schedule schedule = Schedule::of(loop.op);
    int64_t requested =
        schedule.lanes > 0 ? schedule.lanes : getRequest(loop.op).front();
    schedule.lanes = std::clamp<int64_t>(loop.trips.max, 1, requested);
    DimSet dim = DimSet{1} << loopsAround(loop.place).size();
    bool isRefused =
        !llvm::all_of(loop.recurrences, std::mem_fn(&Recurrence::allowsLanes));
    loops.push_back({&loop, requested, schedule, dim, isRefused});
  }
  updateVariation();
  walkNest(nest.getRoot(), [&](Operation *op) {
    if (DimSet dims = variation.unsupportedDims(op))
      for (TileLoop *loop : loopsAround(op->getParentOp(), dims))
        loop->isRefused = true;
  });
  updateVariation();
}

TileLoop *RegisterTile::findVectorLoop(Operation *op) {
  auto *found = llvm::find_if(
      loops, [&](const TileLoop &loop) { return loop.loop->op == op; });
  return found != loops.end() && found->isVector() ? found : nullptr;
}

TileLoop *RegisterTile::vectorLoopAt(Operation *op) {
  NestLoop *loop = nest.loopAt(op);
  return loop ? findVectorLoop(loop->op) : nullptr;
}

TileLoops RegisterTile::loopsAround(Operation *op, DimSet dims) {
  TileLoops around;
  for (NestLoop *loop : nest.loopsAround(op))
    if (TileLoop *vector = findVectorLoop(loop->op);
        vector && (vector->dim & dims))
      around.push_back(vector);
  return around;
}

TileLoops RegisterTile::axesAround(Operation *op, DimSet dims) {
  TileLoops axes = loopsAround(op, dims);
  llvm::sort(axes, [](TileLoop *lhs, TileLoop *rhs) {
    return lhs->schedule.axis < rhs->schedule.axis;
  });
  return axes;
}

Operation *RegisterTile::parentOf(const MemoryAccess &access) {
  const NestUpdate *update = nest.updateOf(access.op);
  return (update && update->holder ? update->holder : access.op)->getParentOp();
}

SmallVector<CarriedVector> RegisterTile::carriedBy(const NestLoop &loop) {
  SmallVector<CarriedVector> carried;
  scf::ForOp place = loop.place;
  for (auto [running, recurrence] :
       llvm::zip_equal(place.getRegionIterArgs(), loop.recurrences)) {
    bool isRecomputed = recurrence.kind == Recurrence::Kind::Recomputable &&
                        place.getTiedLoopResult(running).use_empty();
    if (isElementType(running.getType()))
      carried.push_back(
          {running.getType(), variation.of(running), !isRecomputed});
  }
  for (const NestUpdate &found : nest.getUpdates()) {
    memref::StoreOp store = found.update.store;
    if (found.holder && found.holder->isAncestor(place) &&
        place->isAncestor(store))
      carried.push_back({store.getValue().getType(),
                         variation.of(store->getOperands()), true});
  }
  return carried;
}

int64_t RegisterTile::countRegisters(Operation *op, DimSet dims, Type type) {
  if (dims == 0 || !isElementType(type))
    return 0;
  return machine.registersFor(countLanes(loopsAround(op, dims)), bitsOf(type));
}

void RegisterTile::updateVariation() {
  SmallVector<Variation::Tie> ties;
  for (const TileLoop &loop : loops)
    if (loop.isVector())
      Variation::tieCarriedValues(ties, loop.loop->place,
                                  loop.loop->recurrences, loop.dim);
  auto dimOf = [&](Operation *op) {
    TileLoop *loop = findVectorLoop(op);
    return loop ? loop->dim : 0;
  };
  variation = Variation(nest.getRoot(), dimOf, ties);
}

void RegisterTile::refuseDependentLoops() {
  // With one loop, no other choice depends on the answer.
  if (loops.size() == 1)
    return;
  auto groupingOf = [&](Operation *op) {
    TileLoop *loop = findVectorLoop(op);
    return loop ? LaneGrouping{loop->getLanes(), loop->isWhole()}
                : LaneGrouping();
  };
  DependenceAnalysis dependences = nest.analyze(accesses);
  for (TileLoop &loop : llvm::reverse(loops)) {
    scf::ForOp op = loop.loop->op;
    RuntimeTest test;
    if (loop.isVector() && !isIndependent(op) && !isLaunch(op) &&
        dependences.findReordered(op, groupingOf, &test))
      loop.isRefused = true;
  }
  updateVariation();
}
