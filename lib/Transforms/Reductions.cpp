#include "lib/Transforms/Reductions.h"

#include "lib/Transforms/Loops.h"

using namespace mlir;
using namespace multiramp;

static Value otherOperand(Operation *combiner, Value operand) {
  return combiner->getOperand(combiner->getOperand(0) == operand);
}

Operation *multiramp::isolateReduction(const Reduction &reduction,
                                       Value running, OpOperand &updated) {
  // Partial sums can overflow, or be infinite, where the running sum is not.
  llvm::for_each(reduction.combiners, dropValuePromises);

  Operation *last = updated.get().getDefiningOp();
  if (running.hasOneUse() && *running.user_begin() == last &&
      last->hasOneUse() && combiningKindOf(last)) {
    last->setOperands({running, otherOperand(last, running)});
    return last;
  }

  OpBuilder builder(running.getContext());
  builder.setInsertionPointAfterValue(running);
  Value identity = createIdentity(builder, running.getLoc(), reduction.kind,
                                  running.getType());
  running.replaceAllUsesWith(identity);
  // The ops that this leaves unused stay, as analyses may still know them.
  for (Operation *user : identity.getUsers())
    if (combiningKindOf(user) && otherOperand(user, identity) != identity)
      user->getResult(0).replaceAllUsesWith(otherOperand(user, identity));
  builder.setInsertionPoint(updated.getOwner());
  updated.set(createCombiner(builder, reduction.combiners.back()->getLoc(),
                             reduction.kind, running, updated.get(),
                             reduction.flags));
  return updated.get().getDefiningOp();
}

/// Makes `loops`, outermost first, carry `start` in place of the element.
static Value carryThrough(ArrayRef<scf::ForOp> loops, Value start,
                          Update &update) {
  if (loops.empty()) {
    update.load.replaceAllUsesWith(start);
    return update.store.getValue();
  }
  IRRewriter rewriter(loops.front());
  scf::ForOp loop = addCarriedValues(
      rewriter, loops.front(), start,
      [](OpBuilder &, Location, ArrayRef<BlockArgument> running) {
        return SmallVector<Value>{running.front()};
      });
  BlockArgument running = loop.getRegionIterArgs().back();
  Value next = carryThrough(loops.drop_front(), running, update);
  loop.getTiedLoopYieldedValue(running)->set(next);
  return loop.getResults().back();
}

static std::pair<memref::LoadOp, scf::ForOp>
carryElement(Update update, ArrayRef<scf::ForOp> loops) {
  OpBuilder builder(loops.front());
  memref::StoreOp store = update.store;
  auto load = memref::LoadOp::create(builder, update.load.getLoc(),
                                     store.getMemref(), store.getIndices());
  Value result = carryThrough(loops, load, update);
  auto outermost = result.getDefiningOp<scf::ForOp>();
  update.load.erase();
  store.getValueMutable().set(result);
  store->moveAfter(outermost);
  return {load, outermost};
}

scf::ForOp multiramp::promoteTouchedUpdate(Update update,
                                           ArrayRef<scf::ForOp> loops) {
  return carryElement(std::move(update), loops).second;
}

scf::ForOp multiramp::promoteUpdate(Update update, ArrayRef<scf::ForOp> loops) {
  SmallVector<Value> tripCounts = llvm::map_to_vector(
      loops, [](scf::ForOp loop) -> Value { return loop.getUpperBound(); });
  memref::StoreOp store = update.store;
  auto [load, outermost] = carryElement(std::move(update), loops);

  // A reduction needs the old value only afterwards. The load and the store
  // then stay together, and are an accumulation to the loops further out.
  std::optional<Reduction> reduction =
      Reduction::match(load, store.getValueMutable());
  Operation *combiner =
      reduction && reduction->mayReorder
          ? isolateReduction(*reduction, load, store.getValueMutable())
          : nullptr;
  if (!combiner)
    guardByTripCounts(load, tripCounts);
  guardByTripCounts(store, tripCounts);
  if (combiner) {
    load->moveBefore(store);
    combiner->moveBefore(store);
  }
  return outermost;
}
