#include "codegen/GPU/Divisions.h"

#include "lib/Transforms/ControlFlow.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace multiramp;

static Value emitQuotient(ImplicitLocOpBuilder &b, Value dividend,
                          Value divisor) {
  auto narrow = [&] {
    Value lhs = arith::IndexCastUIOp::create(b, b.getI32Type(), dividend);
    Value rhs = arith::IndexCastUIOp::create(b, b.getI32Type(), divisor);
    return ValueList{arith::IndexCastUIOp::create(
        b, b.getIndexType(), arith::DivUIOp::create(b, lhs, rhs))};
  };
  auto wide = [&] {
    return ValueList{arith::DivUIOp::create(b, dividend, divisor)};
  };
  Index bits(b, arith::OrIOp::create(b, dividend, divisor));
  Value fits = compare(b, arith::CmpIPredicate::ule, bits, UINT32_MAX);
  return emitIf(b, fits, b.getIndexType(), narrow, wide).front();
}

void multiramp::narrowDivisions(Operation *kernel) {
  SmallVector<Operation *> divisions;
  kernel->walk([&](Operation *op) {
    if (isa<arith::DivUIOp, arith::RemUIOp>(op) &&
        op->getResult(0).getType().isIndex() &&
        !matchPattern(op->getOperand(1), m_Constant()))
      divisions.push_back(op);
  });

  DenseMap<std::tuple<Block *, Value, Value>, Value> quotients;
  for (Operation *op : divisions) {
    ImplicitLocOpBuilder b(op->getLoc(), op);
    Value dividend = op->getOperand(0), divisor = op->getOperand(1);
    Value &quotient = quotients[{op->getBlock(), dividend, divisor}];
    if (!quotient)
      quotient = emitQuotient(b, dividend, divisor);
    Value result = quotient;
    if (isa<arith::RemUIOp>(op))
      result = arith::SubIOp::create(
          b, dividend, arith::MulIOp::create(b, quotient, divisor));
    op->getResult(0).replaceAllUsesWith(result);
    op->erase();
  }
}
