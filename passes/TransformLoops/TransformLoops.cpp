// Applies the parts of a schedule that move loops. The scheduler decides in
// steps, and this pass runs after each, so that a step sees the loops that the
// one before has left. For a product and its fill,
//
//   for i, j  C[i, j] = 0                 for block of j
//   for k, i, j                    ->       for block of k
//     C[i, j] += A[i, k] * B[k, j]            P = the block of B, in panels
//                                             for i, j
//                                               for k in the block
//                                                 sum += A[i, k] * P[j, k]
//
// takes an interchange (Order), a merge (Stages), and blocks and a pack
// (Blocks).

#include "multiramp/Passes/TransformLoops.h"

#include "lib/IR/Loops.h"
#include "multiramp/IR/Dialect.h"
#include "passes/TransformLoops/Steps.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Transforms/CSE.h"

namespace multiramp {
#define GEN_PASS_DEF_TRANSFORMLOOPSPASS
#include "multiramp/Passes/TransformLoops.h.inc"
} // namespace multiramp

using namespace mlir;
using namespace multiramp;
using namespace multiramp::transform;

namespace {
class TransformLoops
    : public multiramp::impl::TransformLoopsPassBase<TransformLoops> {
public:
  using Base::Base;

  void runOnOperation() override {
    hasChanged = false;
    apply(&Schedule::distinct, [](scf::ForOp loop, const Schedule &) {
      assumeDistinctArguments(loop);
    });
    if (!onlyOverlap)
      restructure();
    if (hasChanged)
      cleanUp();
  }

private:
  void restructure() {
    apply(&Schedule::distributed,
          [](scf::ForOp loop, const Schedule &) { distribute(loop); });
    apply(&Schedule::merged, [](scf::ForOp loop, const Schedule &asked) {
      mergeWithPrevious(loop, asked.merged);
    });
    apply(&Schedule::inlined,
          [](scf::ForOp loop, const Schedule &) { inlineProducer(loop); });
    apply(&Schedule::stages, [](scf::ForOp loop, const Schedule &asked) {
      tileStages(loop, asked.stages);
    });
    apply(&Schedule::wavefrontBytes, buildWavefront);
    apply(&Schedule::peeled,
          [](scf::ForOp loop, const Schedule &) { peelBorders(loop); });
    apply(&Schedule::flattened,
          [](scf::ForOp loop, const Schedule &) { flattenChannels(loop); });
    apply(&Schedule::copies, privatize);
    apply(&Schedule::blocked,
          [](scf::ForOp loop, const Schedule &) { blockNest(loop); });
    apply(&Schedule::specialized,
          [](scf::ForOp loop, const Schedule &) { specializeTrips(loop); });
    placeLoops(getOperation());
    apply(&Schedule::holds,
          [](scf::ForOp loop, const Schedule &) { holdUpdates(loop); });
  }

  void cleanUp() {
    Operation *root = getOperation();
    // CSE also erases what is dead, but only from the end of a chain.
    root->walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
      if (op->getNumRegions() == 0 && isOpTriviallyDead(op))
        op->erase();
    });
    IRRewriter rewriter(&getContext());
    DominanceInfo dominance;
    eliminateCommonSubExpressions(rewriter, dominance, root);
  }

  /// Runs `step` on each loop whose schedule sets `field`, in the order of the
  /// text. A step may erase its loop and earlier ones, so a request that lies
  /// inside another is ignored.
  template <typename Field>
  void apply(Field Schedule::*field,
             function_ref<void(scf::ForOp, const Schedule &)> step) {
    SmallVector<std::pair<scf::ForOp, Schedule>, 0> asking;
    getOperation()->walk<WalkOrder::PreOrder>([&](scf::ForOp loop) {
      Schedule schedule = Schedule::of(loop);
      if (!(schedule.*field))
        return;
      editSchedule(loop, [&](Schedule &left) { left.*field = {}; });
      if (isInNormalForm(loop) && !loop->getParentOfType<gpu::GPUFuncOp>() &&
          (asking.empty() || !asking.back().first->isAncestor(loop)))
        asking.emplace_back(loop, schedule);
    });
    // One version of a function serves all its loops.
    if constexpr (std::is_same_v<Field, bool>)
      if (field == &Schedule::distinct)
        asking.erase(
            llvm::unique(
                asking,
                [](const auto &lhs, const auto &rhs) {
                  return lhs.first->template getParentOfType<
                             FunctionOpInterface>() ==
                         rhs.first
                             ->template getParentOfType<FunctionOpInterface>();
                }),
            asking.end());
    for (auto &[loop, schedule] : asking)
      step(loop, schedule);
    hasChanged |= !asking.empty();
  }

  bool hasChanged = false;
};
} // namespace
