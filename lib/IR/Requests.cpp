#include "lib/IR/Requests.h"

#include "lib/IR/Loops.h"
#include "lib/IR/Schedule.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace multiramp;

/// Zero for an op that takes no request. An attribute is verified before its
/// op is, so this reads nothing that may be missing.
static size_t countInductionVariables(Operation *op) {
  return TypeSwitch<Operation *, size_t>(op)
      .Case<scf::ForOp, affine::AffineForOp>([](auto) { return 1; })
      .Case<scf::ParallelOp, affine::AffineParallelOp>([&](auto) {
        return op->getNumRegions() ? op->getRegion(0).getNumArguments() : 0;
      })
      .Case([](scf::WhileOp loop) { return hasRequest(loop) ? 1 : 0; })
      .Case([](scf::ForallOp loop) -> size_t {
        DenseI64ArrayAttr bounds = loop.getStaticLowerBoundAttr();
        return bounds ? bounds.size() : 0;
      })
      .Default([](Operation *) { return 0; });
}

/// The numbers as written, saturated; failure if there is anything else.
static FailureOr<SmallVector<int64_t>> readCounts(Attribute request) {
  if (auto dense = dyn_cast<DenseI64ArrayAttr>(request))
    return SmallVector<int64_t>(dense.asArrayRef());
  auto list = dyn_cast<ArrayAttr>(request);
  SmallVector<int64_t> counts;
  for (Attribute item : list ? list.getValue() : ArrayRef(request)) {
    auto number = dyn_cast<IntegerAttr>(item);
    if (!number || isa<BoolAttr>(item))
      return failure();
    APSInt value(number.getValue(), number.getType().isUnsignedInteger());
    counts.push_back(value.tryExtValue().value_or(INT64_MAX));
  }
  return counts;
}

SmallVector<int64_t> multiramp::getRequest(Operation *loop) {
  SmallVector<int64_t> lanes(countInductionVariables(loop), 1);
  Attribute request = loop->getAttr(requestAttrName);
  if (!request)
    return lanes;
  FailureOr<SmallVector<int64_t>> counts = readCounts(request);
  if (succeeded(counts) && counts->size() <= lanes.size())
    llvm::copy(*counts, lanes.end() - counts->size());
  return lanes;
}

void multiramp::setRequest(Operation *loop, ArrayRef<int64_t> lanes) {
  mlir::Builder builder(loop);
  loop->setAttr(requestAttrName,
                lanes.size() == 1
                    ? Attribute(builder.getI64IntegerAttr(lanes.front()))
                    : builder.getI64ArrayAttr(lanes));
}

LogicalResult multiramp::verifyRequest(Operation *op) {
  Attribute request = op->getAttr(requestAttrName);
  auto refuse = [&] { return op->emitError() << requestAttrName << " "; };
  size_t variables = countInductionVariables(op);
  if (variables == 0)
    return refuse() << "belongs on a for, parallel or while loop, not on '"
                    << op->getName() << "'";
  FailureOr<SmallVector<int64_t>> counts = readCounts(request);
  if (failed(counts))
    return refuse() << "takes an integer or a list of integers, not "
                    << request;
  if (!isa<IntegerAttr>(request) && counts->size() != variables)
    return refuse() << "lists " << counts->size()
                    << " lane counts for a loop with " << variables
                    << " induction variable" << (variables == 1 ? "" : "s");
  for (int64_t lanes : *counts)
    if (lanes < 1)
      return refuse() << "needs at least 1 lane, not " << lanes;
  return success();
}

void multiramp::declineRequest(Operation *loop, RemarkTag tag, StringRef why) {
  while (continuesParent(loop))
    loop = loop->getParentOp();
  if (hasUsersRequest(loop) && wantsRemarks(loop))
    emitTaggedRemark(loop->getLoc(), tag) << "serialized: " << why;
  auto decline = [](Operation *dimension) {
    dimension->removeAttr(requestAttrName);
    Schedule schedule = Schedule::of(dimension);
    schedule.lanes = 0;
    schedule.interleave = 1;
    schedule.attachTo(dimension);
  };
  if (auto first = dyn_cast<scf::ForOp>(loop))
    llvm::for_each(dimensionsOf(first), decline);
  else
    decline(loop);
}

void multiramp::reportDeadRequest(Operation *op) {
  if (hasUsersRequest(op) && getParallelDimension(op) == 0 && wantsRemarks(op))
    emitTaggedRemark(op->getLoc(), RemarkTag::Vectorized)
        << "nothing to vectorize: the loop has no effect of its own";
}
