#include "passes/FlattenRamps/Analyze/OpKinds.h"

#include "lib/IR/Walks.h"
#include "multiramp/IR/LaunchOps.h"
#include "multiramp/IR/Ops.h"
#include "passes/FlattenRamps/Lanes.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace multiramp::flatten {

bool isRamp(Operation *op) {
  return isa_and_nonnull<RampOp, vector::StepOp>(op) &&
         hasLanes(op->getResult(0).getType());
}

bool isGenerator(Operation *op) {
  if (op->getNumResults() != 1 || !hasLanes(op->getResult(0).getType()))
    return false;
  DenseIntOrFPElementsAttr elements;
  return isRamp(op) || isa<ub::PoisonOp>(op) ||
         matchPattern(op, m_Constant(&elements));
}

bool isElementwise(Operation *op) {
  return op->getNumResults() > 0 && op->getNumRegions() == 0 &&
         llvm::all_of(op->getResultTypes(), hasLanes) &&
         OpTrait::hasElementwiseMappableTraits(op) && isMemoryEffectFree(op);
}

bool onlyChecks(Operation *op) {
  return !contains(op, [](Operation *nested) {
    return !isa<CheckOp, scf::IfOp>(nested) && !isMemoryEffectFree(nested);
  });
}

} // namespace multiramp::flatten
