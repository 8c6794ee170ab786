#include "multiramp/IR/Dialect.h"

#include "lib/IR/CheckMessages.h"
#include "lib/IR/Copies.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Requests.h"
#include "lib/IR/Schedule.h"
#include "multiramp/IR/LaunchOps.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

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

void multiramp::registerDialects(DialectRegistry &registry) {
  registry.insert<MRDialect, affine::AffineDialect, arith::ArithDialect,
                  cf::ControlFlowDialect, func::FuncDialect, gpu::GPUDialect,
                  math::MathDialect, memref::MemRefDialect, scf::SCFDialect,
                  ub::UBDialect, vector::VectorDialect>();
  // A request is only verified if the dialect that it belongs to is loaded.
  registry.addExtension(+[](MLIRContext *context, func::FuncDialect *) {
    context->loadDialect<MRDialect>();
  });
  registry.addExtension(+[](MLIRContext *context, gpu::GPUDialect *) {
    context->loadDialect<MRDialect>();
  });
}
