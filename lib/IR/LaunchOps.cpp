#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace multiramp;

static unsigned countPlaceholders(StringRef message) {
  unsigned count = 0;
  while (!message.empty()) {
    if (message.consume_front("{}"))
      ++count;
    else if (!message.consume_front("{{"))
      message = message.drop_front();
  }
  return count;
}

LogicalResult CheckOp::verify() {
  if (getValues().size() > maxValues)
    return emitOpError() << "takes at most " << maxValues << " values";
  if (countPlaceholders(getMessage()) != getValues().size())
    return emitOpError("needs one value for each '{}' of its message");
  return success();
}

LogicalResult LaunchOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto body =
      symbols.lookupNearestSymbolFrom<func::FuncOp>(*this, getBodyAttr());
  if (!body || body.isExternal())
    return emitOpError() << "names " << getBodyAttr()
                         << ", which is no function with a body";
  SmallVector<Type> inputs(getCaptures().getTypes());
  inputs.append(2, IndexType::get(getContext()));
  auto expected = FunctionType::get(getContext(), inputs, {});
  if (body.getFunctionType() != expected)
    return emitOpError() << "needs a body of type " << expected;
  return success();
}

LogicalResult CompareAndSwapOp::verify() {
  if (std::ssize(getIndices()) != getMemref().getType().getRank())
    return emitOpError("needs one index for each dimension of the memref");
  return success();
}

#define GET_OP_CLASSES
#include "multiramp/IR/LaunchOps.cpp.inc"
