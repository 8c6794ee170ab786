#include "passes/VectorizeLoops/Variation.h"

#include "passes/VectorizeLoops/Forwarding.h"
#include "passes/VectorizeLoops/Nest.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp::vectorize;

DimSet Variation::of(ValueRange values) const {
  DimSet all = 0;
  for (Value value : values)
    all |= of(value);
  return all;
}

Variation::Variation(Operation *scope, function_ref<DimSet(Operation *)> dimOf,
                     ArrayRef<Tie> ties) {
  bool changed = true;
  auto add = [&](ValueRange values, DimSet more) {
    for (Value value : values)
      if (more & ~of(value)) {
        dims[value] |= more;
        changed = true;
      }
  };
  auto visit = [&](Operation *op) {
    // A vector loop reduces its own dimension away.
    DimSet reduced = isa<scf::YieldOp>(op) ? dimOf(op->getParentOp()) : 0;
    for (OpOperand &use : op->getOpOperands())
      add(forwardedTo(use), of(use.get()) & ~reduced);

    // Lanes that take different paths end with different values.
    if (auto loop = dyn_cast<scf::ForOp>(op)) {
      add(loop.getInductionVar(), dimOf(op));
      add(loop.getRegionIterArgs(), of(loop.getUpperBound()));
      add(loop.getResults(), of(loop.getUpperBound()));
    } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
      add(loop.getResults(), of(loop.getConditionOp().getCondition()));
    } else {
      add(op->getResults(), of(op->getOperands()));
    }
    // Each lane makes its own allocation, and its own turn at an atomic.
    if (isa<memref::AllocOp, memref::AllocaOp, memref::AtomicRMWOp>(op))
      for (Operation *around = op; around != scope;
           around = around->getParentOp())
        add(op->getResults(), dimOf(around));
  };
  while (std::exchange(changed, false)) {
    for (const Tie &tie : ties)
      add(tie.values, of(tie.values) | tie.dim);
    walkNest(scope, visit);
  }
}
