#include "lib/Analysis/Blocking.h"

#include "lib/Analysis/Allocations.h"
#include "lib/Analysis/Buffers.h"
#include "lib/Analysis/Speculation.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Walks.h"

using namespace mlir;
using namespace multiramp;

static SmallVector<Value> subscriptsOf(const MemoryAccess &access) {
  return AccessOperands::of(access.op)->indices.getAsOperandRange();
}

bool multiramp::dependsOnCounter(const MemoryAccess &access, scf::ForOp loop) {
  return arithmeticBehind(subscriptsOf(access), loop)
      .contains(loop.getInductionVar());
}

std::optional<BlockableNest> BlockableNest::match(Nest &nest) {
  scf::ForOp root = nest.getRoot();
  std::optional<Stage> stage = Stage::match(root, nest.getAnalysis());
  if (!stage || contains(root, isAllocation))
    return std::nullopt;

  BlockableNest shape = {stage->band};
  Independence found = findIndependence(nest, shape.points, /*mayTest=*/false,
                                        /*mayAccumulate=*/false);
  shape.points.truncate(llvm::find(found.loops, false) - found.loops.begin());
  if (shape.points.empty())
    return std::nullopt;
  for (scf::ForOp outer = shape.points.back();;) {
    SmallVector<Operation *> inner =
        findOutermost(outer, llvm::IsaPred<LoopLikeOpInterface>);
    if (inner.empty())
      return shape;
    auto loop = dyn_cast<scf::ForOp>(inner.front());
    if (inner.size() > 1 || !loop || loop->getParentOp() != outer ||
        isDefinedInside(loop.getUpperBound(), root))
      return std::nullopt;
    shape.reductions.push_back(outer = loop);
  }
}

SmallVector<const MemoryAccess *>
BlockableNest::findPackable(Nest &nest, scf::ForOp columns) const {
  scf::ForOp root = nest.getRoot();
  Operation *innermost = reductions.empty() ? points.back() : reductions.back();
  auto followsFromCounters = [&](Value value) {
    Operation *op = value.getDefiningOp();
    return !isDefinedInside(value, root) || findLoopCountedBy(value) ||
           (op && isa<arith::ArithDialect>(op->getDialect()) &&
            isSafeToSpeculate(op));
  };
  SmallVector<const MemoryAccess *> loads;
  for (const MemoryAccess &access : nest.getAccesses()) {
    Value memref = AccessOperands::of(access.op)->memref->get();
    if (!access.writes && access.op->getParentOp() == innermost &&
        dependsOnCounter(access, columns) && !isDefinedInside(memref, root) &&
        countWrites(root, memref) == 0 &&
        llvm::all_of(arithmeticBehind(subscriptsOf(access), root),
                     followsFromCounters))
      loads.push_back(&access);
  }
  return loads;
}

/// Whether `value` goes, through arithmetic alone, into the start of `loop` and
/// nowhere else.
static bool onlyStarts(Value value, scf::ForOp loop) {
  while (value.hasOneUse() && isSafeToSpeculate(*value.user_begin()) &&
         value.user_begin()->getNumResults() == 1)
    value = value.user_begin()->getResult(0);
  return value.hasOneUse() &&
         &*value.use_begin() == &loop.getInitArgsMutable()[0];
}

std::optional<BlockableNest::Suspension> BlockableNest::findSuspension() const {
  if (reductions.empty())
    return std::nullopt;
  scf::ForOp point = points.back(), loop = reductions.front();
  if (loop.getNumResults() == 0)
    return findBand(point).size() > 1 ? std::optional(Suspension{})
                                      : std::nullopt;

  SmallVector<memref::StoreOp> stores = collectInNest<memref::StoreOp>(point);
  if (loop.getNumResults() != 1 || stores.size() != 1)
    return std::nullopt;
  memref::StoreOp store = stores.front();
  auto isKnownBefore = [&](Value operand) {
    Operation *op = operand.getDefiningOp();
    return !op || op->getBlock() != loop->getBlock() ||
           op->isBeforeInBlock(loop);
  };
  // Every block runs the code around the loop, so that may only compute.
  auto wouldSeePartial = [&](memref::LoadOp load) {
    return mayOverlap(load.getMemref(), store.getMemref()) &&
           !onlyStarts(load, loop);
  };
  bool isSimple =
      llvm::all_of(point.getBody()->without_terminator(), [&](Operation &op) {
        return &op == loop || &op == store || isSafeToSpeculate(&op) ||
               (isa<memref::LoadOp>(op) &&
                llvm::all_of(op.getOperands(), [&](Value operand) {
                  return !arithmeticBehind(operand, point)
                              .contains(loop.getResult(0));
                }));
      });
  if (!isSimple || store->getParentOp() != point ||
      !loop->isBeforeInBlock(store) ||
      store.getValue().getType() != loop.getResult(0).getType() ||
      !llvm::all_of(store->getOperands().drop_front(), isKnownBefore) ||
      llvm::any_of(collectInNest<memref::LoadOp>(point), wouldSeePartial))
    return std::nullopt;
  return Suspension{store};
}
