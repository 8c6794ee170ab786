#include "passes/VectorizeLoops/Prepare/Updates.h"

#include "lib/IR/Walks.h"
#include "lib/Transforms/Reductions.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

void vectorize::promoteUpdates(Operation *scope, RuntimeTest *test) {
  for (memref::StoreOp store : collectInNest<memref::StoreOp>(scope)) {
    auto loop = dyn_cast<scf::ForOp>(store->getParentOp());
    if (!loop || llvm::any_of(store.getIndices(), [&](Value index) {
          return isDefinedInside(index, loop);
        }))
      continue;
    IndexAnalysis analysis;
    UpdateFinder finder(scope, analysis, test != nullptr);
    std::optional<Update> update = finder.endingAt(store);
    SmallVector<scf::ForOp> loops;
    if (update)
      loops = finder.findHoldingLoops(*update);
    if (loops.empty())
      continue;
    if (test)
      test->require(update->assumed);
    promoteUpdate(*update, llvm::to_vector(llvm::reverse(loops)));
  }
}

IsolatedUpdates vectorize::isolateUpdates(Operation *scope, RuntimeTest *test) {
  IsolatedUpdates updates;
  IndexAnalysis analysis;
  UpdateFinder finder(scope, analysis, test != nullptr);
  for (memref::StoreOp store : collectInNest<memref::StoreOp>(scope)) {
    std::optional<Update> update = finder.endingAt(store);
    std::optional<Reduction> reduction =
        update ? update->matchReduction() : std::nullopt;
    if (!reduction)
      continue;
    if (!reduction->mayReorder) {
      updates.orderedSums.insert(store);
      continue;
    }
    updates.accumulations[store] = {
        reduction->kind, reduction->flags, update->load,
        isolateReduction(*reduction, update->load, store.getValueMutable())};
    if (test)
      test->require(update->assumed);
  }
  for (auto atomic : collectInNest<memref::AtomicRMWOp>(scope)) {
    std::optional<CombiningKind> kind = accumulatingKindOf(atomic);
    if (!kind)
      continue;
    updates.accumulations[atomic] = {*kind, arith::FastMathFlags::none};
    if (!isReorderable(*kind, atomic.getType(), arith::FastMathFlags::none))
      updates.orderedSums.insert(atomic);
  }
  return updates;
}
