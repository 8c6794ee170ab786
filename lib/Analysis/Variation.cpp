#include "lib/Analysis/Variation.h"

#include "lib/Analysis/MemoryAccess.h"
#include "lib/IR/Elements.h"
#include "lib/IR/Forwarding.h"
#include "lib/IR/Walks.h"
#include "multiramp/IR/LaunchOps.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;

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
    // Each lane makes its own allocation, and does its own atomic.
    if (isa<memref::AllocOp, memref::AllocaOp, memref::AtomicRMWOp>(op))
      for (Operation *around = op; around != scope->getParentOp();
           around = around->getParentOp())
        add(op->getResults(), dimOf(around));
  };
  while (std::exchange(changed, false)) {
    for (const Tie &tie : ties)
      add(tie.values, of(tie.values) | tie.dim);
    visit(scope);
    walkNest(scope, visit);
  }
}

void Variation::tieCarriedValues(SmallVectorImpl<Tie> &ties, scf::ForOp loop,
                                 const Recurrences &recurrences, DimSet dim) {
  auto carried = loop.getRegionIterArgs();
  for (auto [recurrence, running] : llvm::zip_equal(recurrences, carried)) {
    if (recurrence.kind == Recurrence::Kind::Recomputable ||
        recurrence.kind == Recurrence::Kind::Scan)
      ties.push_back({{running}, dim});
    if (recurrence.kind == Recurrence::Kind::CustomReduction)
      ties.push_back({{running, recurrence.custom->contribution}, dim});
    if (recurrence.selection) {
      ties.push_back({{}, dim});
      for (unsigned position : recurrence.selection->positions)
        ties.back().values.push_back(carried[position]);
    }
  }
}

DimSet Variation::ofSubscripts(Operation *access) const {
  return of(AccessOperands::of(access)->indices.getAsOperandRange());
}

DimSet Variation::unsupportedDims(Operation *op) const {
  if (hasOtherEffects(op) || (op->getNumRegions() != 0 && !isEntered(op)))
    return ~DimSet{0};

  if (isa<memref::AllocOp, memref::AllocaOp>(op)) {
    auto type = cast<MemRefType>(op->getResult(0).getType());
    bool canWiden =
        type.getLayout().isIdentity() && isElementType(type.getElementType());
    return canWiden ? of(op->getOperands()) : of(op->getResults());
  }
  if (isa<memref::DeallocOp, CheckOp>(op))
    return 0;
  if (std::optional<AccessOperands> access = AccessOperands::of(op))
    return isElementType(getElementTypeOrSelf(access->memref->get()))
               ? 0
               : of(op->getOperands());

  SmallVector<Value> values(op->getOperands());
  llvm::append_range(values, op->getResults());
  auto isElement = [](Value value) { return isElementType(value.getType()); };
  if (isEntered(op) || op->hasTrait<OpTrait::IsTerminator>())
    llvm::erase_if(values, isElement);
  else if ((op->hasTrait<OpTrait::Vectorizable>() || isa<ContributionOp>(op)) &&
           llvm::all_of(values, isElement))
    return 0;
  return of(values);
}
