#include "passes/FlattenRamps/MemoryOrder.h"

#include "lib/Analysis/Buffers.h"

using namespace mlir;

namespace multiramp::flatten {

static Value beforeByteView(Value memref) {
  auto view = memref.getDefiningOp<UnrealizedConversionCastOp>();
  bool isView = view && view->getNumOperands() == 1 &&
                isa<MemRefType>(view->getOperand(0).getType());
  return isView ? view->getOperand(0) : memref;
}

bool Footprint::mayOverlap(const Footprint &other) const {
  if (!memref || !other.memref)
    return true;
  if (memref != other.memref)
    return multiramp::mayOverlap(beforeByteView(memref),
                                 beforeByteView(other.memref));
  if (!start || !other.start)
    return true;
  if (start->row != other.start->row)
    return family == 0 || family != other.family;
  return start->offset < other.start->offset + other.count &&
         other.start->offset < start->offset + count;
}

SmallVector<Footprint> footprintsOf(Operation *op, bool orRead) {
  auto effects = getEffectsRecursively(op);
  if (!effects)
    return {Footprint()};
  llvm::SmallSetVector<Value, 4> memrefs;
  for (const MemoryEffects::EffectInstance &effect : *effects) {
    if (!isa<MemoryEffects::Write, MemoryEffects::Free>(effect.getEffect()) &&
        !(orRead && isa<MemoryEffects::Read>(effect.getEffect())))
      continue;
    Value value = effect.getValue();
    memrefs.insert(value && isa<BaseMemRefType>(value.getType()) ? value
                                                                 : Value());
  }
  return llvm::map_to_vector(memrefs,
                             [](Value memref) { return Footprint{memref}; });
}

MemoryOrder::MemoryOrder(Operation *root) {
  int position = 0;
  root->walk([&](Operation *op) { originPositions[op] = position++; });
}

void MemoryOrder::noteWrite(Operation *emitted, Operation *origin,
                            const Footprint &footprint) {
  std::vector<Writer> &all = writers[emitted->getBlock()];
  int position = originPositions.at(origin);
  if (all.empty() || all.back().originPosition != position ||
      all.back().memref != footprint.memref)
    all.push_back({position, footprint.memref, {}});
  all.back().writes.push_back({emitted, footprint, {}});
}

void MemoryOrder::noteRead(Operation *emitted, Operation *origin,
                           const Footprint &footprint) {
  std::vector<Writer> &all = writers[emitted->getBlock()];
  int position = originPositions.at(origin);
  auto later = llvm::partition_point(all, [&](const Writer &writer) {
    return writer.originPosition <= position;
  });
  for (Writer &writer : llvm::make_range(later, all.end())) {
    if (!footprint.mayOverlap({writer.memref}))
      continue;
    for (Write &write : writer.writes)
      if (footprint.mayOverlap(write.footprint))
        return write.lateReads.push_back(emitted);
  }
}

/// Moves `late` before `write`, with the ops that they need from after it.
/// `positions` numbers the ops of the block, and is kept good for later writes.
static void hoist(ArrayRef<Operation *> late, Operation *write,
                  DenseMap<Operation *, int> &positions) {
  int limit = positions.lookup(write);
  SmallVector<std::pair<int, Operation *>> moved;
  auto require = [&](Operation *op) {
    auto position = positions.find(op);
    if (position != positions.end() && position->second > limit)
      moved.emplace_back(std::exchange(position->second, limit), op);
  };
  llvm::for_each(late, require);
  for (size_t next = 0; next < moved.size(); ++next)
    moved[next].second->walk([&](Operation *user) {
      for (Value operand : user->getOperands())
        require(operand.getDefiningOp());
    });
  llvm::sort(moved, llvm::less_first());
  for (Operation *op : llvm::make_second_range(moved))
    op->moveBefore(write);
}

void MemoryOrder::hoistLateReads() {
  for (auto &[block, all] : writers) {
    DenseMap<Operation *, int> positions;
    for (auto [position, op] : llvm::enumerate(*block))
      positions[&op] = position;
    for (const Writer &writer : all)
      for (const Write &write : writer.writes)
        hoist(write.lateReads, write.op, positions);
  }
}

} // namespace multiramp::flatten
