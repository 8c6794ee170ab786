#include "multiramp/Passes/FindRaces.h"

#include "lib/IR/Requests.h"
#include "lib/Transforms/Structure/Structure.h"
#include "multiramp/IR/Dialect.h"
#include "passes/FindRaces/Shadow.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

namespace multiramp {
#define GEN_PASS_DEF_FINDRACESPASS
#include "multiramp/Passes/FindRaces.h.inc"
} // namespace multiramp

using namespace mlir;
using namespace multiramp;

/// Replaces `loop` by serial loops, which combine values in their order.
static void runInOrder(scf::ParallelOp loop) {
  if (hasRequest(loop))
    declineRequest(loop, RemarkTag::UnsupportedOp,
                   "checked mode runs one iteration at a time");
  IRRewriter rewriter(loop);
  auto reduce = cast<scf::ReduceOp>(loop.getBody()->getTerminator());
  auto moveBody = [&](OpBuilder &b, Location, ValueRange counters,
                      ValueRange totals) {
    Block *body = b.getBlock();
    rewriter.mergeBlocks(loop.getBody(), body, counters);
    scf::ValueVector next;
    for (auto [total, term, combiner] :
         llvm::zip(totals, reduce.getOperands(), reduce.getReductions())) {
      Operation *end = combiner.front().getTerminator();
      rewriter.mergeBlocks(&combiner.front(), body, {total, term});
      next.push_back(end->getOperand(0));
      end->erase();
    }
    reduce.erase();
    return next;
  };
  scf::LoopNest nest = scf::buildLoopNest(
      rewriter, loop.getLoc(), loop.getLowerBound(), loop.getUpperBound(),
      loop.getStep(), loop.getInitVals(), moveBody);
  rewriter.replaceOp(loop, nest.results);
}

namespace {
struct FindRaces : multiramp::impl::FindRacesPassBase<FindRaces> {
  void runOnOperation() override {
    Operation *root = getOperation();
    if (failed(normalizeStructure(root)))
      return signalPassFailure();
    // All loops are read first, so that none takes a shadow for a user's array.
    std::vector<std::pair<scf::ParallelOp, SmallVector<races::Suspect, 0>>>
        loops;
    root->walk([&](scf::ParallelOp loop) {
      loops.emplace_back(loop, races::findSuspects(loop));
    });
    for (auto &[loop, suspects] : loops)
      races::watchForRaces(loop, suspects);
    for (scf::ParallelOp loop : llvm::make_first_range(loops))
      runInOrder(loop);
  }
};
} // namespace
