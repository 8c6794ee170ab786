#include "passes/VectorizeLoops/Emit/TileEmitter.h"

#include "lib/Analysis/Speculation.h"
#include "multiramp/IR/LaunchOps.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

TileEmitter::TileEmitter(Plan &plan, OpBuilder &builder)
    : plan(plan), builder(builder), context{LaneSpace(builder)} {
  for (auto &[store, accumulation] : plan.updates.accumulations)
    absorbed.insert_range(std::array{accumulation.load, accumulation.combiner});
  for (auto &[op, loop] : plan.loops)
    for (const std::optional<IsolatedReduction> &reduction : loop.reductions)
      if (loop.isVector() && reduction)
        absorbed.insert(reduction->combiner);
}

SmallVector<Value> TileEmitter::emit() {
  Block &body = plan.scope.getRegion().front();
  emitBlock(body);
  return getLike(body.getTerminator()->getOperands(), plan.scope.getResults());
}

ValueList TileEmitter::getLike(ValueRange scalars, ValueRange like) const {
  ValueList values;
  for (auto [scalar, partner] : llvm::zip_equal(scalars, like))
    values.push_back(get(scalar, dimsOf(partner)));
  return values;
}

SmallVector<Type> TileEmitter::typesOf(ValueRange scalars) const {
  return llvm::map_to_vector(scalars, [&](Value scalar) {
    return context.lanes.typeOf(dimsOf(scalar), scalar.getType());
  });
}

ValueList TileEmitter::zerosLike(ValueRange scalars) {
  ValueList zeros;
  for (auto [scalar, type] : llvm::zip_equal(scalars, typesOf(scalars)))
    zeros.push_back(arith::ConstantOp::create(builder, scalar.getLoc(),
                                              builder.getZeroAttr(type)));
  return zeros;
}

ValueList TileEmitter::select(LaneValue condition, ValueRange chosen,
                              ValueRange otherwise, ValueRange like) {
  ValueList values;
  for (auto [first, second, partner] : llvm::zip_equal(chosen, otherwise, like))
    values.push_back(builder.createOrFold<arith::SelectOp>(
        partner.getLoc(), context.lanes.spread(condition, dimsOf(partner)),
        first, second));
  return values;
}

Value TileEmitter::index(Location loc, int64_t value) {
  return arith::ConstantIndexOp::create(builder, loc, value);
}

ValueList TileEmitter::emitUniformIf(Location loc, Value condition,
                                     TypeRange types,
                                     function_ref<ValueList(bool)> emitSide) {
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

void TileEmitter::emitBlock(Block &block) {
  for (Operation &op : block.without_terminator())
    if (!absorbed.contains(&op))
      emitOp(&op);
}

void TileEmitter::emitOp(Operation *op) {
  for (const Interior *interior : context.interiors)
    if (Value replacement = interior->replacements.lookup(op))
      return emitted.map(op->getResult(0),
                         get(replacement, dimsOf(op->getResults())));

  if (emitCheckOfCount(op))
    return;
  if (isa<ContributionOp>(op))
    emitted.map(op->getResults(), getLike(op->getOperands(), op->getResults()));
  else if (scannedDim(op) != 0)
    emitScan(op);
  else if (auto loop = dyn_cast<scf::ForOp>(op))
    emitted.map(op->getResults(), emitFor(loop));
  else if (auto loop = dyn_cast<scf::WhileOp>(op))
    emitted.map(op->getResults(), emitWhile(loop));
  else if (auto branch = dyn_cast<scf::IfOp>(op))
    emitted.map(op->getResults(), emitIf(branch));
  else if (isa<CheckOp>(op))
    emitCheck(op);
  else if (AccessOperands::of(op))
    emitAccess(op);
  else if (dimsOf(op->getResults()) == 0)
    builder.clone(*op, emitted);
  else if (isa<memref::AllocOp, memref::AllocaOp>(op))
    emitAllocation(op);
  else
    emitElementwise(op);
}

void TileEmitter::emitElementwise(Operation *op) {
  DimSet dims = dimsOf(op->getResults());
  ValueList operands = llvm::map_to_vector(
      op->getOperands(), [&](Value operand) { return get(operand, dims); });
  if (mayTrap(op) && context.lanes.isMasked()) {
    Value one = createIdentity(builder, op->getLoc(), CombiningKind::MUL,
                               op->getOperand(1).getType());
    operands[1] = context.lanes.whereActive({operands[1], dims}, one);
  }
  Operation *wide = clone(builder, op, typesOf(op->getResults()), operands);
  // The op's overflow flags do not hold for the values in inactive lanes. A
  // subscript keeps its flags, which make it a ramp; the mask of the access
  // guards its inactive lanes.
  if (context.lanes.isMasked() && !plan.addressing.contains(op->getResult(0)))
    dropValuePromises(wide);

  // Folding conditions now lets an interior drop its branches.
  ValueList folded;
  if (op->getResult(0).getType().isInteger(1) &&
      succeeded(builder.tryFold(wide, folded)) && !folded.empty())
    return emitted.map(op->getResults(), folded);
  emitted.map(op->getResults(), wide->getResults());
}
