#include "lib/Transforms/Structure/Structure.h"

#include "lib/IR/Requests.h"

using namespace mlir;
using namespace multiramp;

/// Halves the largest count around `loop`, the outermost of equals, until they
/// are within the limit together.
static void narrowNest(Operation *loop) {
  SmallVector<Operation *> loops;
  SmallVector<int64_t> counts;
  for (Operation *op = loop; op; op = op->getParentOp()) {
    if (!hasRequest(op))
      continue;
    loops.insert(loops.begin(), op);
    SmallVector<int64_t> own = getRequest(op);
    counts.insert(counts.begin(), own.begin(), own.end());
  }
  auto isTooWide = [&] {
    uint64_t lanes = 1;
    for (int64_t count : counts)
      lanes = llvm::SaturatingMultiply<uint64_t>(lanes, count);
    return lanes > maxLanesInNest;
  };
  if (!isTooWide())
    return;
  do {
    int64_t &largest = *llvm::max_element(counts);
    largest = largest > maxLanesInNest ? maxLanesInNest : largest / 2;
  } while (isTooWide());

  ArrayRef<int64_t> rest = counts;
  for (Operation *op : loops) {
    size_t variables = getRequest(op).size();
    setRequest(op, rest.take_front(variables));
    rest = rest.drop_front(variables);
  }
  if (wantsRemarks(loop))
    emitTaggedRemark(loop->getLoc(), RemarkTag::Schedule)
        << "the requests of this nest multiply to more than " << maxLanesInNest
        << " lanes, and are narrowed to " << counts;
}

void multiramp::narrowRequests(Operation *root) {
  root->walk([](Operation *op) {
    if (hasRequest(op))
      narrowNest(op);
  });
}
