// A check in lanes is one test of whether any active lane fails. The values for
// the message are picked out of the lanes only behind that test.

#include "multiramp/IR/LaunchOps.h"
#include "passes/VectorizeLoops/Emit/TileEmitter.h"

#include "mlir/Dialect/Utils/StructuredOpsUtils.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::vectorize;

void TileEmitter::emitCheck(Operation *op) {
  auto check = cast<CheckOp>(op);
  DimSet dims = dimsOf(check->getOperands());
  if (dims == 0) {
    builder.clone(*check, emitted);
    return;
  }
  Location loc = check.getLoc();
  auto identity = [&](CombiningKind kind, Type type) {
    return createIdentity(builder, loc, kind, type);
  };
  Value no = identity(CombiningKind::OR, builder.getI1Type());
  Value holds = get(check.getCondition(), dims);
  Value all = identity(CombiningKind::AND, holds.getType());
  Value fails = builder.createOrFold<arith::XOrIOp>(loc, holds, all);
  fails = context.lanes.whereActive({fails, dims}, no);

  // Each value narrows the failing lanes to those that have it, so that all the
  // values come from one lane.
  auto pick = [&](Value scalar) -> Value {
    if (dimsOf(scalar) == 0)
      return get(scalar, 0);
    Operation *cast = scalar.getDefiningOp();
    bool isCast =
        isa_and_present<arith::IndexCastOp, arith::IndexCastUIOp>(cast) &&
        dimsOf(cast->getOperands()) != 0;
    Value lanes = get(isCast ? cast->getOperand(0) : scalar, dims);
    Value least = identity(CombiningKind::MAXUI, getElementTypeOrSelf(lanes));
    Value candidates = arith::SelectOp::create(
        builder, loc, fails, lanes, context.lanes.spread({least}, dims));
    Value picked =
        context.lanes.reduce(CombiningKind::MAXUI, {candidates, dims}, {least});
    Value same =
        arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::eq, lanes,
                              context.lanes.spread({picked}, dims));
    fails = arith::SelectOp::create(builder, loc, fails, same, fails);
    return isCast ? clone(builder, cast, scalar.getType(), picked)->getResult(0)
                  : picked;
  };
  emitUniformIf(loc, context.lanes.any({fails, dims}), {}, [&](bool hasFailed) {
    if (hasFailed)
      CheckOp::create(builder, loc, no, check.getMessage(),
                      llvm::map_to_vector(check.getValues(), pick));
    return ValueList();
  });
}
