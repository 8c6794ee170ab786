#include "codegen/GPU/MatrixUnits.h"

#include "multiramp/IR/LaunchOps.h"

using namespace mlir;
using namespace multiramp;

static bool runs(const MatrixUnit &unit, ContractOp op) {
  Type element = op.getLhs().getType().getElementType();
  MatrixUnit::Factor factor = element.isF16()    ? MatrixUnit::Factor::F16
                              : element.isBF16() ? MatrixUnit::Factor::BF16
                                                 : MatrixUnit::Factor::I8;
  return unit.factor == factor &&
         op.getShape() == ArrayRef({unit.m, unit.n, unit.k}) &&
         (unit.takesUnsigned ||
          !(op.getLhsUnsigned() || op.getRhsUnsigned())) &&
         op.getLhsLayout() == unit.lhs && op.getRhsLayout() == unit.rhs &&
         op.getAccLayout() == unit.sums;
}

static bool isInstruction(Operation *op, const Machine &machine) {
  auto product = dyn_cast<ContractOp>(op);
  if (!product)
    return machine.loadsFragments;
  // The layouts alone leave open which of their digits are the lane's.
  ArrayRef<int64_t> shape = product.getShape();
  return product.getType().getNumElements() * machine.subgroupSize ==
             shape[0] * shape[1] &&
         llvm::any_of(machine.matrixUnits, [&](const MatrixUnit &unit) {
           return runs(unit, product);
         });
}

LogicalResult multiramp::checkMatrixOps(gpu::GPUFuncOp kernel,
                                        const Machine &machine) {
  std::optional<ArrayRef<int32_t>> size = kernel.getKnownBlockSize();
  auto visit = [&](Operation *op) -> WalkResult {
    if (!isa<ContractOp, LoadFragmentsOp>(op))
      return WalkResult::advance();
    if (!isInstruction(op, machine))
      return op->emitOpError("matches no instruction of this target");
    if (!size ||
        llvm::product_of(*size, int64_t{1}) % machine.subgroupSize != 0)
      return op->emitOpError("needs a known_block_size that is a multiple of ")
             << machine.subgroupSize;
    return WalkResult::advance();
  };
  return failure(kernel.walk(visit).wasInterrupted());
}
