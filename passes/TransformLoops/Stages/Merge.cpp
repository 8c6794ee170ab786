// Runs two neighbouring nests as one, point by point.

#include "passes/TransformLoops/Steps.h"

#include "lib/Analysis/Describe.h"
#include "lib/IR/Loops.h"
#include "lib/Transforms/Loops.h"
#include "passes/TransformLoops/Support.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::transform;

void transform::mergeWithPrevious(scf::ForOp root, size_t depth) {
  IndexAnalysis analysis;
  Stages pair = findStagesUpTo(root, 2, analysis);
  if (pair.empty() || !canMerge(analysis, pair.front(), pair.back(), depth) ||
      llvm::any_of(pair, [&](const Stage &stage) {
        return llvm::any_of(ArrayRef(stage.band).take_front(depth), wantsLanes);
      }))
    return;
  scf::ForOp earlier = pair.front().getRoot();
  report(root,
         "fused point by point with " + describe("nest", earlier.getLoc()));
  delayDeallocations(earlier, root);

  Band from(ArrayRef(pair.front().band).take_front(depth));
  Band to(ArrayRef(pair.back().band).take_front(depth));
  makePerfect(from);
  for (auto [source, target] : llvm::zip_equal(from, to))
    source.getInductionVar().replaceAllUsesWith(target.getInductionVar());
  Block &source = *from.back().getBody(), &target = *to.back().getBody();
  target.getOperations().splice(target.begin(), source.getOperations(),
                                source.begin(), std::prev(source.end()));
  earlier.erase();

  // The dimensions that are left of a parallel loop form one of their own.
  for (auto inner : target.getOps<scf::ForOp>())
    if (isParallel(inner))
      for (auto [dimension, loop] : llvm::enumerate(dimensionsOf(inner)))
        setParallelDimension(loop, static_cast<int64_t>(dimension));

  // Each point has elements of its own.
  markIndependent(to);
  hoistInvariants(root);
  forwardElements(target);
}
