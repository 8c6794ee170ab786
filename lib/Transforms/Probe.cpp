#include "lib/Transforms/Probe.h"

#include "lib/Analysis/Search.h"
#include "lib/IR/Combiners.h"
#include "lib/Transforms/ControlFlow.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace multiramp;

Probe::Probe(ImplicitLocOpBuilder &b, Checks checks, OutcomeOf outcomeOf)
    : b(b), checks(checks), outcomeOf(outcomeOf), stop(truth(false)) {}

Value Probe::truth(bool value) {
  return arith::ConstantIntOp::create(b, value, 1);
}

void Probe::stopIf(Value condition) {
  stop = b.createOrFold<arith::OrIOp>(condition, stop);
}

void Probe::stopUnless(Value condition) {
  stopIf(b.createOrFold<arith::XOrIOp>(condition, truth(true)));
}

void Probe::expect(Value value, function_ref<bool(Value)> isExpected) {
  DenseMap<Value, Value> known;
  auto departs = [&](auto &self, Value from) -> Value {
    auto select = from.getDefiningOp<arith::SelectOp>();
    if (isExpected(from) || !select)
      return truth(!isExpected(from));
    if (Value found = known.lookup(from))
      return found;
    Value ifTrue = self(self, select.getTrueValue());
    Value ifFalse = self(self, select.getFalseValue());
    return known[from] = b.createOrFold<arith::SelectOp>(select.getCondition(),
                                                         ifTrue, ifFalse);
  };
  stopIf(departs(departs, value));
}

void Probe::expect(Value value, Value expected) {
  if (value.getType().isInteger(1))
    return stopIf(b.createOrFold<arith::XOrIOp>(value, expected));
  expect(value, [&](Value each) { return each == expected; });
}

void Probe::copyLoad(Operation *load) {
  Type type = load->getResult(0).getType();
  auto run = [&] { return ValueList(b.clone(*load, copies)->getResults()); };
  auto skip = [&] {
    return ValueList{arith::ConstantOp::create(b, b.getZeroAttr(type))};
  };
  copies.map(load->getResults(),
             isChecked ? emitIf(b, isChecked, type, run, skip) : run());
}

void Probe::copyArithmetic(Operation *op) {
  Operation *copy = b.clone(*op, copies);
  SmallVector<Value> folded;
  if (op->getResult(0).getType().isIntOrIndex() &&
      succeeded(b.tryFold(copy, folded)) && !folded.empty()) {
    copies.map(op->getResults(), folded);
    return copy->erase();
  }
  arithmetic.push_back(copy);
}

/// Flags may not hold past the end of the search, or on the side of a branch
/// that is not taken. Subscripts keep them, since they make them ramps.
Value Probe::finish() {
  Operation *around = b.getInsertionBlock()->getParentOp();
  DenseSet<Value> addressing = findAddressing(around);
  for (Operation *op : arithmetic)
    if (!addressing.contains(op->getResult(0)))
      dropValuePromises(op);
  return stop;
}

LogicalResult Probe::copyBranch(scf::IfOp branch) {
  auto yieldsOf = [&](Region &side) {
    return llvm::map_to_vector(
        side.empty() ? ValueRange()
                     : side.front().getTerminator()->getOperands(),
        [&](Value value) { return copies.lookupOrDefault(value); });
  };
  auto take = [&](bool side) {
    Region &region = side ? branch.getThenRegion() : branch.getElseRegion();
    if (!region.empty() && failed(copy(region.front())))
      return failure();
    copies.map(branch.getResults(), yieldsOf(region));
    return success();
  };
  if (std::optional<bool> side = outcomeOf(branch.getCondition()))
    return take(*side);

  auto mayRun = [](Region &side) {
    return llvm::all_of(llvm::make_pointer_range(side.getOps()), isHarmless);
  };
  Value condition = copies.lookupOrDefault(branch.getCondition());
  bool runsThen = mayRun(branch.getThenRegion()),
       runsElse = mayRun(branch.getElseRegion());
  if (runsThen != runsElse) {
    runsThen ? stopUnless(condition) : stopIf(condition);
    return take(runsThen);
  }
  if (!runsThen || failed(take(true)) || failed(take(false)))
    return failure();
  ValueList chosen(yieldsOf(branch.getThenRegion()));
  for (auto [result, ifTrue, ifFalse] : llvm::zip_equal(
           branch.getResults(), chosen, yieldsOf(branch.getElseRegion())))
    copies.map(result,
               b.createOrFold<arith::SelectOp>(condition, ifTrue, ifFalse));
  return success();
}

LogicalResult Probe::copy(Block &block) {
  for (Operation &op : block.without_terminator()) {
    auto check = dyn_cast<CheckOp>(op);
    if (op.getNumResults() == 1 && copies.contains(op.getResult(0)))
      continue;
    if (auto branch = dyn_cast<scf::IfOp>(op)) {
      if (failed(copyBranch(branch)))
        return failure();
    } else if (isa<memref::LoadOp>(op)) {
      copyLoad(&op);
    } else if (check && checks == Checks::Kept) {
      b.clone(op, copies);
    } else if (check) {
      Value holds = copies.lookupOrDefault(check.getCondition());
      stopUnless(holds);
      isChecked =
          isChecked ? arith::AndIOp::create(b, isChecked, holds) : holds;
    } else if (isHarmless(&op)) {
      copyArithmetic(&op);
    } else {
      return failure();
    }
  }
  return success();
}
