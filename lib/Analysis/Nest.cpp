#include "lib/Analysis/Nest.h"

#include "lib/Analysis/Cost.h"
#include "lib/IR/Walks.h"

using namespace mlir;
using namespace multiramp;

Nest::Nest(scf::ForOp root)
    : root(root), accesses(collectAccesses(analysis, root)) {
  auto add = [&](scf::ForOp loop) {
    loopIndices[loop] = loops.size();
    loops.push_back({loop, loop, analysis.range(loop.getUpperBound()),
                     matchRecurrences(loop)});
  };
  add(root);
  llvm::for_each(collectInNest<scf::ForOp>(root), add);
}

NestLoop *Nest::loopAt(Operation *op) {
  auto found = loopIndices.find(op);
  return found == loopIndices.end() ? nullptr : &loops[found->second];
}

SmallVector<NestLoop *> Nest::loopsAround(Operation *op) {
  SmallVector<NestLoop *> around;
  for (; op != root->getParentOp(); op = op->getParentOp())
    if (NestLoop *loop = loopAt(op))
      around.push_back(loop);
  return around;
}

void Nest::reorder(ArrayRef<scf::ForOp> order) {
  // Perfectly nested loops follow one another in the list.
  for (auto [k, op] : llvm::enumerate(order)) {
    NestLoop &other = *llvm::find_if(
        loops, [op = op](const NestLoop &loop) { return loop.op == op; });
    std::swap(loops[k], other);
    std::swap(loops[k].place, other.place);
    std::swap(loops[k].recurrences, other.recurrences);
  }
}

Stride Nest::strideOf(const MemoryAccess &access, scf::ForOp loop) {
  return Stride::of(analysis, access.address, loop.getInductionVar());
}

FailureOr<MultiRamp>
Nest::rampOf(const MemoryAccess &access,
             ArrayRef<std::pair<scf::ForOp, int64_t>> loops) {
  Dimensions dims;
  for (auto [loop, iterations] : loops) {
    std::optional<Polynomial> stride = strideOf(access, loop).exact;
    if (!stride)
      return failure();
    dims.push_back({*stride, iterations});
  }
  return MultiRamp(access.address.linear(analysis), dims);
}

ArrayRef<NestUpdate> Nest::getUpdates() {
  if (updates)
    return *updates;
  updates.emplace();
  UpdateFinder finder(root, analysis, /*allowsTests=*/true);
  for (memref::StoreOp store : collectInNest<memref::StoreOp>(root)) {
    std::optional<Update> update = finder.endingAt(store);
    if (!update)
      continue;
    Update held = *update;
    SmallVector<scf::ForOp> holders = finder.findHoldingLoops(held);
    updateIndices[update->load] = updateIndices[store] = updates->size();
    updates->push_back({*update, update->matchReduction(),
                        holders.empty() ? nullptr : holders.back()});
  }
  return *updates;
}

const NestUpdate *Nest::updateOf(Operation *access) {
  ArrayRef<NestUpdate> all = getUpdates();
  auto found = updateIndices.find(access);
  return found == updateIndices.end() ? nullptr : &all[found->second];
}

SmallVector<MemoryAccess, 0>
Nest::getCommutingAccesses(function_ref<bool(const NestUpdate &)> isReordered) {
  SmallVector<MemoryAccess, 0> list;
  for (MemoryAccess access : accesses) {
    const NestUpdate *update = updateOf(access.op);
    if (update && update->reduction &&
        (isReordered ? isReordered(*update) : update->commutes())) {
      if (!access.writes)
        continue;
      access.commutesAs = update->reduction->kind;
    } else if (auto atomic = dyn_cast<memref::AtomicRMWOp>(access.op)) {
      std::optional<CombiningKind> kind = accumulatingKindOf(atomic);
      if (kind && isReorderable(*kind, atomic.getType(), {}))
        access.commutesAs = kind;
    }
    list.push_back(std::move(access));
  }
  return list;
}

SmallVector<Dependence, 0> Nest::findDependences() {
  return analyze(accesses).findDependences(root, root);
}

SmallVector<Dependence, 0> Nest::findDependences(scf::ForOp next) {
  SmallVector<MemoryAccess, 0> both = accesses;
  both.append(collectAccesses(analysis, next));
  return analyze(both).findDependences(root, next);
}

bool Nest::isAddressing(Value value) {
  if (!addressing)
    addressing = findAddressing(root);
  return addressing->contains(value);
}

int64_t
Nest::countInstructions(const NestLoop &loop,
                        function_ref<int64_t(Operation *, Value)> copiesOf) {
  int64_t total = 0;
  walkNest(loop.place, [&](Operation *op) {
    Value value = isa<memref::StoreOp>(op)  ? op->getOperand(0)
                  : op->getNumResults() > 0 ? op->getResult(0)
                                            : Value();
    if (!value || op->getNumRegions() != 0 ||
        (isPure(op) && isAddressing(value)))
      return;
    const NestUpdate *update = updateOf(op);
    if (!update || !update->holder || !update->holder->isAncestor(loop.place))
      total += estimateInstructions(op) * copiesOf(op, value);
  });
  return total;
}
