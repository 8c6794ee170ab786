#include "passes/VectorizeLoops/Emitter.h"

#include "lib/Analysis/Speculation.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

Emitter::Emitter(Plan &plan, OpBuilder &builder)
    : plan(plan), builder(builder), context{Lanes(builder)} {
  for (auto &[store, accumulation] : plan.updates.accumulations)
    absorbed.insert_range(std::array{accumulation.load, accumulation.combiner});
  for (auto &[op, loop] : plan.loops)
    for (const std::optional<Reduction> &reduction : loop.reductions)
      if (loop.isVector() && reduction)
        absorbed.insert(reduction->combiner);
}

SmallVector<Value> Emitter::emit() {
  Block &body = plan.scope.getRegion().front();
  emitBlock(body);
  return getLike(body.getTerminator()->getOperands(), plan.scope.getResults());
}

Emitter::Values Emitter::getLike(ValueRange scalars, ValueRange like) const {
  Values values;
  for (auto [scalar, partner] : llvm::zip_equal(scalars, like))
    values.push_back(get(scalar, dimsOf(partner)));
  return values;
}

SmallVector<Type> Emitter::typesOf(ValueRange scalars) const {
  return llvm::map_to_vector(scalars, [&](Value scalar) {
    return context.lanes.typeOf(dimsOf(scalar), scalar.getType());
  });
}

Emitter::Values Emitter::zerosLike(ValueRange scalars) {
  Values zeros;
  for (auto [scalar, type] : llvm::zip_equal(scalars, typesOf(scalars)))
    zeros.push_back(arith::ConstantOp::create(builder, scalar.getLoc(),
                                              builder.getZeroAttr(type)));
  return zeros;
}

Emitter::Values Emitter::select(LaneValue condition, ValueRange chosen,
                                ValueRange otherwise, ValueRange like) {
  Values values;
  for (auto [first, second, partner] : llvm::zip_equal(chosen, otherwise, like))
    values.push_back(builder.createOrFold<arith::SelectOp>(
        partner.getLoc(), context.lanes.spread(condition, dimsOf(partner)),
        first, second));
  return values;
}

Value Emitter::index(Location loc, int64_t value) {
  return arith::ConstantIndexOp::create(builder, loc, value);
}

Emitter::Values Emitter::emitUniformIf(Location loc, Value condition,
                                       TypeRange types,
                                       function_ref<Values(bool)> emitSide) {
  auto branch = scf::IfOp::create(builder, loc, types, condition,
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  OpBuilder::InsertionGuard guard(builder);
  for (bool side : {true, false}) {
    builder.setInsertionPointToStart(side ? branch.thenBlock()
                                          : branch.elseBlock());
    scf::YieldOp::create(builder, loc, emitSide(side));
  }
  if (types.empty() && llvm::hasSingleElement(*branch.elseBlock()))
    branch.elseBlock()->erase();
  return branch.getResults();
}

void Emitter::emitBlock(Block &block) {
  for (Operation &op : block.without_terminator())
    if (!absorbed.contains(&op))
      emitOp(&op);
}

void Emitter::emitOp(Operation *op) {
  for (const Interior *interior : context.interiors)
    if (Value replacement = interior->replacements.lookup(op))
      return emitted.map(op->getResult(0),
                         get(replacement, dimsOf(op->getResults())));

  if (isContributionMark(op))
    emitted.map(op->getResults(), getLike(op->getOperand(1), op->getResults()));
  else if (auto loop = dyn_cast<scf::ForOp>(op))
    emitted.map(op->getResults(), emitFor(loop));
  else if (auto loop = dyn_cast<scf::WhileOp>(op))
    emitted.map(op->getResults(), emitWhile(loop));
  else if (auto branch = dyn_cast<scf::IfOp>(op))
    emitted.map(op->getResults(), emitIf(branch));
  else if (AccessOperands::of(op))
    emitAccess(op);
  else if (dimsOf(op->getResults()) == 0)
    builder.clone(*op, emitted);
  else if (isa<memref::AllocOp, memref::AllocaOp>(op))
    emitAllocation(op);
  else
    emitElementwise(op);
}

void Emitter::emitElementwise(Operation *op) {
  DimSet dims = dimsOf(op->getResults());
  Values operands = llvm::map_to_vector(
      op->getOperands(), [&](Value operand) { return get(operand, dims); });
  if (mayTrap(op) && context.lanes.isMasked()) {
    Value one = createIdentity(builder, op->getLoc(), CombiningKind::MUL,
                               op->getOperand(1).getType());
    operands[1] = context.lanes.whereActive({operands[1], dims}, one);
  }
  Operation *wide = clone(builder, op, typesOf(op->getResults()), operands);
  // What the op promised of its own operands does not hold for padding. A
  // subscript keeps its promise, which makes it a ramp and which the mask of
  // the access guards.
  if (context.lanes.isMasked() && !plan.addressing.contains(op->getResult(0)))
    dropValuePromises(wide);

  // Folding conditions now lets an interior drop its branches.
  Values folded;
  if (op->getResult(0).getType().isInteger(1) &&
      succeeded(builder.tryFold(wide, folded)) && !folded.empty())
    return emitted.map(op->getResults(), folded);
  emitted.map(op->getResults(), wide->getResults());
}
