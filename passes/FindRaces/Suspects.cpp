#include "passes/FindRaces/Suspects.h"

#include "lib/Analysis/Buffers.h"
#include "lib/Analysis/Update.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::races;

/// Adds the values under `op` that depend on what the loop reads from memory.
static void markLoaded(Operation *op, DenseSet<Value> &loaded) {
  auto usesLoaded = [&](Operation *user) {
    return llvm::any_of(user->getOperands(), [&](Value operand) {
      return loaded.contains(operand);
    });
  };
  auto readsData = [&](Operation *inner) {
    bool reads = hasEffect<MemoryEffects::Read>(inner) || usesLoaded(inner);
    return reads ? WalkResult::interrupt() : WalkResult::advance();
  };
  bool dependsOnData = op->walk(readsData).wasInterrupted();
  if (dependsOnData)
    loaded.insert_range(op->getResults());
  // A counter depends only on its bounds, but a carried value on the body too.
  auto counted = dyn_cast<LoopLikeOpInterface>(op);
  SmallVector<Value> counters;
  if (counted)
    counters = counted.getLoopInductionVars().value_or(counters);
  for (Region &region : op->getRegions()) {
    for (Value argument : region.getArguments())
      if (llvm::is_contained(counters, argument) ? usesLoaded(op)
                                                 : dependsOnData)
        loaded.insert(argument);
    for (Operation &inner : region.getOps())
      markLoaded(&inner, loaded);
  }
}

static SmallVector<Suspect, 0> listAccesses(scf::ParallelOp loop) {
  DenseSet<Value> loaded;
  for (Operation &op : *loop.getBody())
    markLoaded(&op, loaded);

  IndexAnalysis analysis;
  UpdateFinder updates(loop, analysis, /*allowsTests=*/true);
  DenseSet<Operation *> accumulatorLoads;
  SmallVector<Suspect, 0> accesses;
  auto add = [&](auto access, UseKind kind) {
    kind.hasLoadedSubscripts =
        loaded.contains(access.getMemRef()) ||
        llvm::any_of(access.getIndices(), [&](Value subscript) {
          return loaded.contains(subscript);
        });
    // Each iteration has its own copy of a buffer that the body makes.
    if (loop.isDefinedOutsideOfLoop(underlyingBuffer(access.getMemRef())))
      accesses.push_back(
          {access, access.getMemRef(), access.getIndices(), kind});
  };
  loop.getBody()->walk([&](memref::StoreOp store) {
    std::optional<Update> update = updates.endingAt(store);
    std::optional<Reduction> reduction =
        update ? update->matchReduction() : std::nullopt;
    if (!update || !reduction)
      return add(store, {.writes = true});
    accumulatorLoads.insert(update->load);
    add(store, {.writes = true, .accumulates = reduction->kind});
  });
  loop.getBody()->walk([&](memref::LoadOp load) {
    if (!accumulatorLoads.contains(load))
      add(load, {});
  });
  return accesses;
}

SmallVector<Suspect, 0> races::findSuspects(scf::ParallelOp loop) {
  SmallVector<Suspect, 0> accesses = listAccesses(loop);
  llvm::MapVector<Value, SmallVector<UseKind>> kindsOfBuffer;
  for (const Suspect &access : accesses) {
    SmallVector<UseKind> &kinds =
        kindsOfBuffer[underlyingBuffer(access.memref)];
    if (!llvm::is_contained(kinds, access.kind))
      kinds.push_back(access.kind);
  }
  llvm::erase_if(accesses, [&](const Suspect &access) {
    auto conflicts = [&](const UseKind &kind) {
      return kind.conflictsWith(access.kind);
    };
    return llvm::none_of(kindsOfBuffer, [&](const auto &entry) {
      return llvm::any_of(entry.second, conflicts) &&
             mayOverlap(entry.first, access.memref);
    });
  });
  return accesses;
}
