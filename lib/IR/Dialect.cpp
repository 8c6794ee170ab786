#include "multiramp/IR/Dialect.h"

#include "lib/IR/CheckMessages.h"
#include "lib/IR/Copies.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Schedule.h"
#include "multiramp/IR/LaunchOps.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace multiramp;

#include "multiramp/IR/Dialect.cpp.inc"

void MRDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "multiramp/IR/Ops.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "multiramp/IR/LaunchOps.cpp.inc"
      >();
}

LogicalResult MRDialect::verifyOperationAttribute(Operation *op,
                                                  NamedAttribute attribute) {
  if (attribute.getName() == requestAttrName)
    return verifyRequest(op);
  if (attribute.getName() == scheduleAttrName)
    return verifySchedule(op);
  if (attribute.getName() == parallelAttrName)
    return verifyParallelDimension(op);
  if (attribute.getName() == copyMessagesAttrName)
    return verifyCopyMessages(op);
  if (attribute.getName() == unprovedAttrName && isa<scf::ForOp>(op))
    return success();
  if (attribute.getName() == variantAttrName && op->getNumRegions() != 0)
    return success();
  if ((attribute.getName() == refusalAttrName ||
       attribute.getName() == assertionAttrName) &&
      isa<CheckOp>(op))
    return success();
  if (attribute.getName() == guardedAttrName)
    return success();
  return op->emitError() << "unknown attribute " << attribute.getName()
                         << "; a request for lanes is written '"
                         << requestAttrName << "'";
}
