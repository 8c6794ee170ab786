// The first step of the scheduler, as a pass of its own. It chooses on a
// normalized copy, so that the user's loops gain a request and nothing else.

#include "multiramp/Passes/RequestLanes.h"

#include "lib/IR/Loops.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Walks.h"
#include "lib/Transforms/Normalize/Normalize.h"
#include "lib/Transforms/Structure/Structure.h"
#include "multiramp/IR/Dialect.h"
#include "passes/Schedule/Steps.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

namespace multiramp {
#define GEN_PASS_DEF_REQUESTLANESPASS
#include "multiramp/Passes/RequestLanes.h.inc"
} // namespace multiramp

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

static bool isLoop(Operation *op) {
  return isa<scf::ForOp, scf::ParallelOp>(op);
}

/// The location of each loop in the copy leads back to its original.
static OwningOpRef<Operation *> copyWithOrigins(Operation *root) {
  IRMapping copies;
  OwningOpRef<Operation *> copy = root->clone(copies);
  for (auto [original, copied] : copies.getOperationMap())
    if (isLoop(original))
      copied->setLoc(OpaqueLoc::get(original, original->getLoc()));
  return copy;
}

static void copyRequestToOrigin(scf::ForOp loop) {
  auto *origin =
      OpaqueLoc::getUnderlyingLocationOrNull<Operation *>(loop.getLoc());
  if (!origin || !hasRequest(loop))
    return;
  SmallVector<int64_t> lanes = getRequest(origin);
  lanes[isa<scf::ParallelOp>(origin) ? getParallelDimension(loop) : 0] =
      getRequest(loop).front();
  if (lanes != getRequest(origin))
    setRequest(origin, lanes);
}

namespace {
struct RequestLanes : multiramp::impl::RequestLanesPassBase<RequestLanes> {
  using Base::Base;

  void runOnOperation() override {
    Operation *root = getOperation();
    if (vectorBits < 8 || lanes < 0 || lanes > maxLanesInNest) {
      root->emitError()
          << "vector-bits must be at least 8, and lanes from 0 to "
          << maxLanesInNest;
      return signalPassFailure();
    }
    if (failed(normalizeStructure(root)))
      return signalPassFailure();
    OwningOpRef<Operation *> copy = copyWithOrigins(root);
    for (Operation *loop : findOutermost(*copy, isLoop))
      if (failed(normalizeNest(loop)))
        return signalPassFailure();
    chooseRequests(*copy, {.vectorBits = vectorBits}, {.lanes = lanes});
    (*copy)->walk(copyRequestToOrigin);
  }
};
} // namespace
