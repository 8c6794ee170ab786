// Computes each element of a temporary where it is loaded.

#include "passes/TransformLoops/Steps.h"

#include "lib/Analysis/Describe.h"
#include "lib/Analysis/Producer.h"
#include "lib/IR/Walks.h"
#include "lib/Transforms/Loops.h"
#include "passes/TransformLoops/Support.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::transform;

/// Gives equal subscripts one form, so that the loads that several copies of a
/// body have in common are merged.
static void respellSubscripts(Operation *copy) {
  IndexAnalysis analysis;
  copy->walk([&](memref::LoadOp load) {
    OpBuilder builder(load);
    for (OpOperand &subscript : load.getIndicesMutable())
      if (Polynomial value = analysis.polynomial(subscript.get());
          value.isValid() && value.terms().size() == 1 &&
          subscript.get().getDefiningOp<arith::AddIOp>())
        subscript.set(analysis.materialize(builder, load.getLoc(), value));
  });
}

void transform::inlineProducer(scf::ForOp root) {
  IndexAnalysis analysis;
  std::optional<Stage> stage = Stage::match(root, analysis);
  std::optional<Producer> producer =
      stage ? Producer::match(*stage, analysis) : std::nullopt;
  if (!producer || contains(root, wantsLanes))
    return;
  report(root, "fused: inlined into " +
                   describe("nest", producer->lastConsumer->getLoc()));
  delayDeallocations(root, producer->lastConsumer);

  makePerfect(producer->loops);
  memref::StoreOp store = producer->store;
  SetVector<Operation *> consumers;
  for (memref::LoadOp load : producer->loads) {
    IRMapping copies;
    for (auto [counter, subscript] :
         llvm::zip_equal(store.getIndices(), load.getIndices()))
      if (isa<BlockArgument>(counter))
        copies.map(counter, subscript);
    OpBuilder builder(load);
    for (Operation &op : store->getBlock()->without_terminator())
      if (&op != store)
        respellSubscripts(builder.clone(op, copies));
    load.replaceAllUsesWith(copies.lookupOrDefault(store.getValue()));
    if (Operation *consumer = root->getBlock()->findAncestorOpInBlock(*load);
        consumer != load)
      consumers.insert(consumer);
    load.erase();
  }

  Operation *allocation = store.getMemref().getDefiningOp();
  root.erase();
  eraseAllocation(allocation);
  llvm::for_each(consumers, hoistInvariants);
}
