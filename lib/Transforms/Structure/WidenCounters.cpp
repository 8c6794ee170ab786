#include "lib/Transforms/Structure/Structure.h"

#include "lib/IR/Elements.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace multiramp;

static bool lastStepMayWrap(scf::ForOp loop) {
  APInt step, upper;
  if (!matchPattern(loop.getStep(), m_ConstantInt(&step)))
    return true;
  if (step.isOne())
    return false;
  if (!matchPattern(loop.getUpperBound(), m_ConstantInt(&upper)))
    return true;
  bool wraps = false;
  (void)(loop.getUnsignedCmp() ? upper.uadd_ov(step, wraps)
                               : upper.sadd_ov(step, wraps));
  return wraps;
}

static void widen(scf::ForOp loop) {
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  Type wide = b.getI64Type();
  bool isUnsigned = loop.getUnsignedCmp();
  auto extend = [&](Value bound) {
    return isUnsigned ? b.createOrFold<arith::ExtUIOp>(wide, bound)
                      : b.createOrFold<arith::ExtSIOp>(wide, bound);
  };
  loop.setLowerBound(extend(loop.getLowerBound()));
  loop.setUpperBound(extend(loop.getUpperBound()));
  loop.setStep(extend(loop.getStep()));
  loop.setUnsignedCmp(false);

  Value counter = loop.getInductionVar();
  Type narrow = counter.getType();
  counter.setType(wide);
  b.setInsertionPointToStart(loop.getBody());
  auto original =
      arith::TruncIOp::create(b, narrow, counter,
                              isUnsigned ? arith::IntegerOverflowFlags::nuw
                                         : arith::IntegerOverflowFlags::nsw);
  counter.replaceAllUsesExcept(original, original);
}

void multiramp::widenCounters(Operation *root) {
  root->walk([](scf::ForOp loop) {
    if (elementBitWidth(loop.getStep().getType()) < 64 && lastStepMayWrap(loop))
      widen(loop);
  });
}
