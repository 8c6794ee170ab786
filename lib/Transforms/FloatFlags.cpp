#include "lib/Transforms/FloatFlags.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using arith::FastMathFlags;

void multiramp::addFloatFlags(Operation *root, FloatMode mode) {
  if (mode == FloatMode::Exact)
    return;
  FastMathFlags added = FastMathFlags::none;
  if (mode != FloatMode::Reassociate)
    added = added | FastMathFlags::contract;
  if (mode != FloatMode::Contract)
    added = added | FastMathFlags::reassoc;

  auto isFloat = [](Type type) {
    return isa<FloatType>(getElementTypeOrSelf(type));
  };
  root->walk([&](Operation *op) {
    auto flags = op->getAttrOfType<arith::FastMathFlagsAttr>("fastmath");
    if (!flags || isa<arith::ExtFOp, arith::TruncFOp, arith::CmpFOp>(op) ||
        llvm::none_of(op->getOperandTypes(), isFloat))
      return;
    op->setAttr("fastmath", arith::FastMathFlagsAttr::get(
                                op->getContext(), flags.getValue() | added));
  });
}
