#include "lib/Transforms/ControlFlow.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace multiramp;

ValueList multiramp::emitIf(ImplicitLocOpBuilder &b, Value condition,
                            TypeRange types, function_ref<ValueList()> ifTrue,
                            function_ref<ValueList()> ifFalse) {
  if (std::optional<int64_t> known = getConstantIntValue(condition))
    return *known ? ifTrue() : ifFalse();
  auto branch = scf::IfOp::create(b, types, condition, /*addThenBlock=*/false,
                                  /*addElseBlock=*/false);
  OpBuilder::InsertionGuard guard(b);
  b.createBlock(&branch.getThenRegion());
  scf::YieldOp::create(b, ifTrue());
  b.createBlock(&branch.getElseRegion());
  scf::YieldOp::create(b, ifFalse());
  return branch.getResults();
}

void multiramp::emitIf(ImplicitLocOpBuilder &b, Value condition,
                       function_ref<void()> ifTrue) {
  if (std::optional<int64_t> known = getConstantIntValue(condition)) {
    if (*known)
      ifTrue();
    return;
  }
  auto branch = scf::IfOp::create(b, condition, /*withElseRegion=*/false);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  ifTrue();
}

Operation *multiramp::addFallback(Operation *op, Value condition) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  auto branch = scf::IfOp::create(b, op->getResultTypes(), condition,
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  op->replaceAllUsesWith(branch);
  b.setInsertionPointToStart(branch.elseBlock());
  Operation *copy = b.clone(*op);
  scf::YieldOp::create(b, copy->getResults());
  b.setInsertionPointToStart(branch.thenBlock());
  op->moveBefore(scf::YieldOp::create(b, op->getResults()));
  return copy;
}

scf::ForOp multiramp::emitFor(ImplicitLocOpBuilder &b, const Index &lower,
                              const Index &upper, const Index &step,
                              ValueRange carried,
                              function_ref<ValueList(Index, ValueRange)> body) {
  ValueList bounds = {lower.getValue(b), upper.getValue(b), step.getValue(b)};
  auto loop =
      scf::ForOp::create(b, bounds[0], bounds[1], bounds[2], carried,
                         [](OpBuilder &, Location, Value, ValueRange) {});
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(loop.getBody());
  scf::YieldOp::create(
      b, body(Index(b, loop.getInductionVar()), loop.getRegionIterArgs()));
  return loop;
}

ValueList multiramp::loadEach(ImplicitLocOpBuilder &b, ValueRange buffers,
                              ValueRange indices) {
  ValueList values;
  for (Value buffer : buffers)
    values.push_back(memref::LoadOp::create(b, buffer, indices));
  return values;
}

void multiramp::storeEach(ImplicitLocOpBuilder &b, ValueRange values,
                          ValueRange buffers, ValueRange indices) {
  for (auto [value, buffer] : llvm::zip_equal(values, buffers))
    memref::StoreOp::create(b, value, buffer, indices);
}
