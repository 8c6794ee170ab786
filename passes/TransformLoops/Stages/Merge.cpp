// Runs two neighbouring nests as one, point by point.

#include "passes/TransformLoops/Steps.h"

#include "lib/Analysis/Describe.h"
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

  // Each point has elements of its own.
  markIndependent(to);
  hoistInvariants(root);
  forwardElements(target);
}
