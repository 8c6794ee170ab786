#include "passes/PlanLaunches/Accumulations.h"

#include "lib/Analysis/Buffers.h"
#include "lib/Analysis/MemoryAccess.h"
#include "passes/PlanLaunches/Density.h"
#include "passes/PlanLaunches/Launch.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

static bool isLoadedFor(memref::StoreOp store, memref::LoadOp load) {
  auto leavesElement = [&](Operation &op) {
    auto other = dyn_cast<memref::StoreOp>(op);
    return other ? !mayOverlap(other.getMemref(), store.getMemref())
                 : isa<memref::LoadOp>(op) || isMemoryEffectFree(&op);
  };
  return load && load->hasOneUse() && load->getBlock() == store->getBlock() &&
         load.getMemref() == store.getMemref() &&
         llvm::equal(load.getIndices(), store.getIndices()) &&
         std::all_of(load->getIterator(), store->getIterator(), leavesElement);
}

static std::optional<Accumulation> matchAccumulation(memref::StoreOp store) {
  Operation *op = store.getValue().getDefiningOp();
  std::optional<CombiningKind> kind = op ? reorderableKindOf(op) : std::nullopt;
  if (!kind || !op->hasOneUse())
    return std::nullopt;
  for (Value operand : op->getOperands())
    if (auto load = operand.getDefiningOp<memref::LoadOp>();
        isLoadedFor(store, load))
      return Accumulation{load, op, store, *kind};
  return std::nullopt;
}

/// Every GPU has these atomics.
static bool canBeAtomic(Accumulation accumulation) {
  return accumulation.load.getType().isInteger(32) &&
         accumulation.kind != CombiningKind::MUL;
}

SmallVector<Accumulation> plan::findAccumulations(scf::ForOp outermost,
                                                  scf::ForOp innermost) {
  auto isFixed = [&](Value v) { return !isDefinedInside(v, outermost); };
  SmallVector<Accumulation> found;
  DenseSet<Operation *> atFixedElements;
  outermost.walk([&](memref::StoreOp store) {
    std::optional<Accumulation> accumulation = matchAccumulation(store);
    if (!accumulation || !isFixed(underlyingBuffer(store.getMemref())))
      return;
    found.push_back(*accumulation);
    if (store->getParentOp() == innermost &&
        llvm::all_of(accumulation->load->getOperands(), isFixed))
      atFixedElements.insert_range(
          std::array<Operation *, 2>{accumulation->load, store});
  });

  // A reduction updates its element after the loop, so nothing else may see it.
  DenseSet<Value> seen;
  outermost.walk([&](Operation *op) {
    if (std::optional<ScalarAccess> access = asScalarAccess(op);
        access && !atFixedElements.contains(op))
      seen.insert(underlyingBuffer(access->memref));
  });
  for (Accumulation &accumulation : found)
    accumulation.isReduction =
        !seen.contains(underlyingBuffer(accumulation.store.getMemref()));
  llvm::erase_if(found, [](const Accumulation &accumulation) {
    return !accumulation.isReduction && !canBeAtomic(accumulation);
  });
  return found;
}

void plan::makeAtomic(Accumulation accumulation) {
  auto [load, op, store, kind, isReduction] = accumulation;
  ImplicitLocOpBuilder b(store.getLoc(), store);
  Value value = op->getOperand(op->getOperand(0) == load ? 1 : 0);
  memref::AtomicRMWOp::create(b, atomicKindOf(kind, value.getType()), value,
                              store.getMemref(), store.getIndices());
  store.erase();
  op->erase();
  load.erase();
}
