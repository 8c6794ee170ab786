#include "passes/InsertChecks/Calls/Prologue.h"

#include "lib/Analysis/Speculation.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::checks;

static bool mayDecideBounds(Operation *op) {
  auto isIntegerOrBuffer = [](Type type) {
    return type.isIntOrIndex() || isa<MemRefType>(type);
  };
  // A subview that leaves its source is undefined, even if nothing uses it.
  return isa_and_present<arith::ArithDialect, memref::MemRefDialect>(
             op->getDialect()) &&
         isSafeToSpeculate(op) && !isa<memref::SubViewOp>(op) &&
         op->getNumResults() > 0 &&
         llvm::all_of(op->getResultTypes(), isIntegerOrBuffer);
}

Prologue::Prologue(func::FuncOp function) : b(function.getLoc(), function) {
  for (Value argument : function.getArguments())
    if (!isa<VectorType>(argument.getType()))
      known.insert(argument);
  SmallVector<Operation *> ops;
  function.walk([&](Operation *op) {
    if (mayDecideBounds(op) && areKnown(op->getOperands())) {
      known.insert_range(op->getResults());
      ops.push_back(op);
    }
  });
  Block &entry = function.front();
  for (Operation *op : llvm::reverse(ops))
    if (op != &entry.front())
      op->moveBefore(&entry.front());
  b.setInsertionPoint(&entry, std::next(entry.begin(), ops.size()));
}

bool Prologue::areKnown(ValueRange values) const {
  return llvm::all_of(values, [&](Value v) { return known.contains(v); });
}

bool Prologue::isKnown(const Polynomial &value) const {
  return value.isValid() && !value.mentions([&](const Symbol &variable) {
    return !known.contains(analysis.sourceOf(variable));
  });
}

Polynomial Prologue::polynomialOf(OpFoldResult value) {
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return *constant;
  return analysis.polynomial(cast<Value>(value));
}

Value Prologue::valueOf(const Polynomial &value) {
  return analysis.materialize(b, b.getLoc(), value);
}

Polynomial Prologue::remember(Value value) {
  known.insert(value);
  return analysis.variableFor(value);
}
