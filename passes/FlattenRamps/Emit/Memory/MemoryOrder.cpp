#include "passes/FlattenRamps/Emit/Memory/MemoryOrder.h"

using namespace mlir;

namespace multiramp::flatten {

MemoryOrder::MemoryOrder(Operation *root) {
  int position = 0;
  root->walk([&](Operation *op) { originPositions[op] = position++; });
}

void MemoryOrder::noteWrite(Operation *emitted, Operation *origin,
                            const TouchedMemory &touched) {
  std::vector<WritesOfOp> &all = writers[emitted->getBlock()];
  int position = originPositions.at(origin);
  if (all.empty() || all.back().originPosition != position ||
      all.back().memref != touched.memref)
    all.push_back({position, touched.memref, {}});
  all.back().writes.push_back({emitted, touched, {}});
}

void MemoryOrder::noteRead(Operation *emitted, Operation *origin,
                           const TouchedMemory &touched) {
  std::vector<WritesOfOp> &all = writers[emitted->getBlock()];
  int position = originPositions.at(origin);
  auto later = llvm::partition_point(all, [&](const WritesOfOp &writer) {
    return writer.originPosition <= position;
  });
  for (WritesOfOp &writer : llvm::make_range(later, all.end())) {
    if (!touched.mayOverlap({writer.memref}))
      continue;
    for (Write &write : writer.writes)
      if (touched.mayOverlap(write.touched))
        return write.lateReads.push_back(emitted);
  }
}

/// Moves `late` before `write`, with the ops that they need from after it.
/// `positions` numbers the ops of the block, and stays valid for later writes.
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
    for (const WritesOfOp &writer : all)
      for (const Write &write : writer.writes)
        hoist(write.lateReads, write.op, positions);
  }
}

} // namespace multiramp::flatten
