// The checks of divisions and steps.

#include "passes/InsertChecks/Accesses/Checker.h"

#include "lib/IR/Elements.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::checks;
using arith::CmpIPredicate;

static void checkDivision(Operation *op, bool isSigned) {
  Checker b(op);
  Value dividend = op->getOperand(0), divisor = op->getOperand(1);
  Type type = getElementTypeOrSelf(divisor);
  // The body of an atomic may have no effect, so the check is made on a copy.
  // Here it is enough not to trap.
  auto require = [&](Value holds, StringRef complaint) {
    if (!op->getParentOfType<memref::GenericAtomicRMWOp>())
      return b.require(holds, complaint);
    Value one = b.spreadLike(b.constant(type, 1), divisor);
    op->setOperand(1,
                   arith::SelectOp::create(b, holds, op->getOperand(1), one));
  };
  require(b.compare(CmpIPredicate::ne, divisor, b.constant(type, 0)),
          "divides by zero");
  if (!isSigned)
    return;
  Value least = b.constant(type, llvm::minIntN(elementBitWidth(type)));
  Value isAboveLeast = b.compare(CmpIPredicate::ne, dividend, least);
  require(
      b.apply<arith::OrIOp>(isAboveLeast, b.compare(CmpIPredicate::ne, divisor,
                                                    b.constant(type, -1))),
      "overflows: it divides the least integer by -1");
}

static void checkSteps(Operation *loop, ValueRange steps, bool isUnsigned) {
  Checker b(loop);
  for (Value step : steps) {
    Value isPositive =
        b.compare(isUnsigned ? CmpIPredicate::ugt : CmpIPredicate::sgt, step,
                  b.constant(step.getType(), 0));
    b.require(isPositive, "has a step of {}, which is below 1",
              b.toIndex(step));
  }
}

void checks::checkArithmetic(Operation *op) {
  using namespace arith;
  if (isa<DivSIOp, RemSIOp, FloorDivSIOp, CeilDivSIOp>(op))
    checkDivision(op, /*isSigned=*/true);
  else if (isa<DivUIOp, RemUIOp, CeilDivUIOp>(op))
    checkDivision(op, /*isSigned=*/false);
  else if (auto loop = dyn_cast<scf::ForOp>(op))
    checkSteps(op, loop.getStep(), loop.getUnsignedCmp());
  else if (auto loop = dyn_cast<scf::ParallelOp>(op))
    checkSteps(op, loop.getStep(), /*isUnsigned=*/false);
}
