#include "passes/PlanLaunches/Emit.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::plan;

Values plan::emitIf(Emitter &b, Value condition, TypeRange types,
                    function_ref<Values()> ifTrue,
                    function_ref<Values()> ifFalse) {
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

void plan::emitIf(Emitter &b, Value condition, function_ref<void()> ifTrue) {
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

scf::ForOp plan::emitFor(Emitter &b, const Index &lower, const Index &upper,
                         const Index &step, ValueRange carried,
                         function_ref<Values(Index, ValueRange)> body) {
  Values bounds = {lower.getValue(b), upper.getValue(b), step.getValue(b)};
  auto loop =
      scf::ForOp::create(b, bounds[0], bounds[1], bounds[2], carried,
                         [](OpBuilder &, Location, Value, ValueRange) {});
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(loop.getBody());
  scf::YieldOp::create(
      b, body(Index(b, loop.getInductionVar()), loop.getRegionIterArgs()));
  return loop;
}

Values plan::loadEach(Emitter &b, ValueRange buffers, ValueRange indices) {
  Values values;
  for (Value buffer : buffers)
    values.push_back(memref::LoadOp::create(b, buffer, indices));
  return values;
}

void plan::storeEach(Emitter &b, ValueRange values, ValueRange buffers,
                     ValueRange indices) {
  for (auto [value, buffer] : llvm::zip_equal(values, buffers))
    memref::StoreOp::create(b, value, buffer, indices);
}
