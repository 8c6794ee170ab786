#include "passes/VectorizeLoops/Nest.h"

#include "passes/VectorizeLoops/Normalize.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

/// An attribute follows a loop through cloning and rebuilding. No loop that has
/// this one outlives the pass, and the verifier refuses it in a program.
static constexpr StringLiteral dimAttrName = "mr.requested_dim";

std::optional<RequestedDim> RequestedDim::of(Operation *loop) {
  auto fields = loop->getAttrOfType<DenseI64ArrayAttr>(dimAttrName);
  if (!fields)
    return std::nullopt;
  return RequestedDim{static_cast<size_t>(fields[0]),
                      static_cast<size_t>(fields[1]), fields[2],
                      fields[3] != 0};
}

void RequestedDim::attachTo(Operation *loop) const {
  loop->setAttr(
      dimAttrName,
      DenseI64ArrayAttr::get(loop->getContext(),
                             {static_cast<int64_t>(request),
                              static_cast<int64_t>(dim), lanes, isParallel}));
}

bool vectorize::isEntered(Operation *op) {
  return isa<scf::ForOp, scf::WhileOp, scf::IfOp>(op);
}

void vectorize::walkNest(Operation *scope,
                         function_ref<void(Operation *)> visit) {
  scope->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op != scope)
      visit(op);
    return op == scope || isEntered(op) ? WalkResult::advance()
                                        : WalkResult::skip();
  });
}

Operation *vectorize::guardByTripCounts(Operation *op,
                                        ArrayRef<Value> tripCounts) {
  OpBuilder builder(op);
  Location loc = op->getLoc();
  Value zero = arith::ConstantIndexOp::create(builder, loc, 0), runs;
  for (Value trips : tripCounts) {
    if (getConstantIntValue(trips).value_or(0) > 0)
      continue;
    Value positive = arith::CmpIOp::create(
        builder, loc, arith::CmpIPredicate::sgt, trips, zero);
    runs =
        runs ? arith::AndIOp::create(builder, loc, runs, positive) : positive;
  }
  if (!runs)
    return op;
  bool hasResult = op->getNumResults() == 1;
  auto guard =
      scf::IfOp::create(builder, loc, op->getResultTypes(), runs, hasResult);
  op->replaceAllUsesWith(guard);
  op->moveBefore(guard.thenBlock(), guard.thenBlock()->begin());
  if (!hasResult)
    return guard;
  builder.setInsertionPointAfter(op);
  scf::YieldOp::create(builder, loc, op->getResults());
  builder.setInsertionPointToStart(guard.elseBlock());
  Value unused = arith::ConstantOp::create(
      builder, loc, builder.getZeroAttr(guard.getType(0)));
  scf::YieldOp::create(builder, loc, unused);
  return guard;
}

FailureOr<Nest> vectorize::isolateNest(Operation *root) {
  OpBuilder builder(root);
  Nest nest{scf::ExecuteRegionOp::create(builder, root->getLoc(),
                                         root->getResultTypes()),
            {}};
  root->replaceAllUsesWith(nest.scope);
  builder.createBlock(&nest.scope.getRegion());
  root->moveBefore(
      scf::YieldOp::create(builder, root->getLoc(), root->getResults()));

  if (failed(normalizeLoops(nest)))
    return failure();
  normalizeBody(nest.scope);
  if (normalizeCarried(nest.scope))
    normalizeBody(nest.scope);
  return nest;
}
