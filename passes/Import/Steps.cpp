#include "passes/Import/Steps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

/// Whether `step` is at most a product of two sizes or constants of 31 bits, as
/// that of a grid-stride loop is.
static bool isSmall(Value step) {
  auto isFactor = [](Value value) {
    if (std::optional<int64_t> constant = getConstantIntValue(value))
      return llvm::isInt<32>(*constant);
    return isa_and_present<gpu::BlockDimOp, gpu::GridDimOp, gpu::SubgroupSizeOp,
                           gpu::NumSubgroupsOp>(value.getDefiningOp());
  };
  auto product = step.getDefiningOp<arith::MulIOp>();
  return product ? llvm::all_of(product.getOperands(), isFactor)
                 : isFactor(step);
}

void multiramp::limitKernelSteps(Operation *root) {
  root->walk([](scf::ForOp loop) {
    if (!loop->getParentOfType<gpu::GPUFuncOp>() || isSmall(loop.getStep()))
      return;
    // Any step that covers the whole range gives one iteration.
    ImplicitLocOpBuilder b(loop.getLoc(), loop);
    Value step = loop.getStep();
    Value extent =
        arith::SubIOp::create(b, loop.getUpperBound(), loop.getLowerBound());
    Value zero = arith::ConstantOp::create(b, b.getZeroAttr(step.getType()));
    Value isPositive =
        arith::CmpIOp::create(b, arith::CmpIPredicate::sgt, extent, zero);
    Value limited = loop.getUnsignedCmp()
                        ? b.createOrFold<arith::MinUIOp>(step, extent)
                        : b.createOrFold<arith::MinSIOp>(step, extent);
    loop.setStep(arith::SelectOp::create(b, isPositive, limited, step));
  });
}
