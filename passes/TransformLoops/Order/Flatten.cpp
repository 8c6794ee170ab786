// Turns the channels of a row into one long loop, over collapsed views:
//
//   for x in 0..n, c in 0..3    ->    for t in 0..3 * n
//     a[y, x + 1, c]                    flat_a[y, t + 3]
//
// The iterations keep their order. The loop over x stays, with one iteration,
// so that a parallel loop keeps its dimensions.

#include "passes/TransformLoops/Steps.h"

#include "lib/Analysis/Channels.h"
#include "lib/Analysis/MemoryAccess.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Walks.h"
#include "passes/TransformLoops/Support.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::transform;

static Value collapseLastTwo(Value memref, Location loc) {
  int64_t rank = cast<MemRefType>(memref.getType()).getRank();
  SmallVector<ReassociationIndices> groups;
  for (int64_t dim = 0; dim < rank - 1; ++dim)
    groups.push_back({dim});
  groups.back().push_back(rank - 1);
  OpBuilder builder(loc.getContext());
  builder.setInsertionPointAfterValue(memref);
  return memref::CollapseShapeOp::create(builder, loc, memref, groups);
}

void transform::flattenChannels(scf::ForOp points) {
  std::optional<ChannelLoop> channels = ChannelLoop::match(points);
  if (!channels || contains(points, wantsLanes))
    return;
  ImplicitLocOpBuilder b(points.getLoc(), points);
  channels->loop.setUpperBound(
      (tripsOf(b, points) * channels->count).getValue(b));
  points.setUpperBound(Index(1).getValue(b));
  points.getInductionVar().replaceAllUsesWith(Index(0).getValue(b));
  if (isParallel(channels->loop) && !isIndependent(points))
    setUnproved(channels->loop);

  DenseMap<Value, Value> views;
  for (Operation *op : channels->accesses) {
    AccessOperands access = *AccessOperands::of(op);
    Value &view = views[access.memref->get()];
    if (!view)
      view = collapseLastTwo(access.memref->get(), b.getLoc());
    access.memref->set(view);
    b.setInsertionPoint(op);
    unsigned last = op->getNumOperands() - 1;
    Index start = Index(b, op->getOperand(last - 1)) * channels->count;
    op->setOperand(last - 1,
                   (start + Index(b, op->getOperand(last))).getValue(b));
    op->eraseOperand(last);
  }
  report(points,
         "rows of " + Twine(channels->count) + " channels are flattened");
}
