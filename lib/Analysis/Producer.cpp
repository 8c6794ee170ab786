#include "lib/Analysis/Producer.h"

#include "lib/Analysis/Allocations.h"
#include "lib/Analysis/Buffers.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Walks.h"

using namespace mlir;
using namespace multiramp;

/// The most nests that a producer is moved past. It bounds the time of a
/// search.
static constexpr int64_t maxNestsPassed = 32;

/// Whether `loops` run the store exactly once for each element.
static bool coversBuffer(IndexAnalysis &analysis, memref::StoreOp store,
                         const Band &loops, Operation *allocation) {
  DenseSet<Operation *> counted;
  for (auto [subscript, size] :
       llvm::zip_equal(store.getIndices(), sizesOfAllocation(allocation))) {
    scf::ForOp loop = findLoopCountedBy(subscript);
    if (!loop && isZeroInteger(subscript) && isOneInteger(size))
      continue;
    if (!llvm::is_contained(loops, loop) || !counted.insert(loop).second)
      return false;
    std::optional<int64_t> constant = getConstantIntValue(size);
    Polynomial extent =
        constant ? *constant : analysis.polynomial(cast<Value>(size));
    if (extent != analysis.polynomial(loop.getUpperBound()))
      return false;
  }
  return counted.size() == loops.size();
}

/// Whether nothing after `stage`, up to and in `last`, changes what it loads.
static bool keepsInputs(const Stage &stage, Operation *last) {
  auto changesInput = [&](Operation *op) {
    std::optional<AccessOperands> access = AccessOperands::of(op);
    if (!access)
      return hasOtherEffects(op);
    return !isa<memref::LoadOp>(op) &&
           llvm::any_of(stage.accesses, [&](const MemoryAccess &input) {
             return !input.writes &&
                    mayOverlap(input.address.buffer, access->memref->get());
           });
  };
  int64_t passed = 0;
  for (Operation *op = stage.getRoot(); op != last;) {
    op = op->getNextNode();
    passed += op->getNumRegions() != 0;
    // A buffer that is freed on the way can be freed later instead.
    if (passed > maxNestsPassed ||
        (!isa<memref::DeallocOp>(op) && contains(op, changesInput)))
      return false;
  }
  return true;
}

std::optional<Producer> Producer::match(const Stage &stage,
                                        IndexAnalysis &analysis) {
  scf::ForOp root = stage.getRoot();
  auto writes = llvm::make_filter_range(stage.accesses,
                                        std::mem_fn(&MemoryAccess::writes));
  if (!llvm::hasSingleElement(writes) || contains(root, isAllocation))
    return std::nullopt;
  auto store = cast<memref::StoreOp>(writes.begin()->op);
  Operation *allocation = findPlainAllocation(store.getMemref());
  if (!allocation || store->getParentOp() != stage.band.back() ||
      !coversBuffer(analysis, store, stage.band, allocation))
    return std::nullopt;

  Producer producer = {stage.band, store, {}, root};
  for (Operation *user : allocation->getUsers()) {
    if (user == store || isa<memref::DeallocOp>(user))
      continue;
    Operation *consumer = root->getBlock()->findAncestorOpInBlock(*user);
    if (!isa<memref::LoadOp>(user) || isGuarded(user) || !consumer ||
        !root->isBeforeInBlock(consumer))
      return std::nullopt;
    producer.loads.push_back(cast<memref::LoadOp>(user));
    if (producer.lastConsumer->isBeforeInBlock(consumer))
      producer.lastConsumer = consumer;
  }
  return keepsInputs(stage, producer.lastConsumer) ? std::optional(producer)
                                                   : std::nullopt;
}
