// Keeps the elements that the inner loops of a launch update in carried values,
// so that later steps see reductions and not memory:
//
//   for i  {launch, holds}              for i  {launch}
//     for k                    ->         s = for k  s += A[i, k]
//       y[i] += A[i, k]                   y[i] += s

#include "passes/TransformLoops/Steps.h"

#include "lib/Analysis/Allocations.h"
#include "lib/Analysis/Update.h"
#include "lib/IR/Walks.h"
#include "lib/Transforms/Loops.h"
#include "lib/Transforms/Reductions.h"

using namespace mlir;
using namespace multiramp;

namespace {

struct HeldUpdate {
  Update update;
  /// Outermost first.
  SmallVector<scf::ForOp> loops;
};

} // namespace

static std::optional<HeldUpdate> findHeldUpdate(memref::StoreOp store,
                                                scf::ForOp root,
                                                IndexAnalysis &analysis) {
  if (isLaunch(store->getParentOp()))
    return std::nullopt;
  // The fallback of a run-time test has to be fit for one work-item.
  UpdateFinder finder(root, analysis, allocatesOnlyPrivately(root));
  std::optional<Update> update = finder.endingAt(store);
  if (!update)
    return std::nullopt;
  SmallVector<scf::ForOp> loops = finder.findHoldingLoops(*update);
  if (loops.empty() || llvm::any_of(loops, isLaunch))
    return std::nullopt;
  return HeldUpdate{*update, llvm::to_vector(llvm::reverse(loops))};
}

void transform::holdUpdates(scf::ForOp root) {
  if (!isLaunch(root))
    return;
  SmallVector<memref::StoreOp> stores;
  {
    IndexAnalysis analysis;
    RuntimeTest test;
    for (memref::StoreOp store : collectInNest<memref::StoreOp>(root))
      if (auto held = findHeldUpdate(store, root, analysis)) {
        test.require(held->update.assumed);
        stores.push_back(store);
      }
    if (OpBuilder builder(root); !test.empty())
      addSerialFallback(root,
                        test.materialize(builder, root.getLoc(), analysis));
  }
  // Each promotion replaces loops, so the next must look for them again.
  for (memref::StoreOp store : stores) {
    IndexAnalysis analysis;
    if (auto held = findHeldUpdate(store, root, analysis))
      promoteUpdate(held->update, held->loops);
  }
}
