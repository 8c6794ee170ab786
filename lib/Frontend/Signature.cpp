#include "lib/Frontend/Signature.h"

#include "lib/Frontend/Parse.h"
#include "lib/Support/Numbers.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace multiramp;

namespace {

/// Follows a buffer through views, control flow and calls.
class AccessFinder {
public:
  Access find(Value buffer) {
    aliases.insert(buffer);
    // Visiting adds aliases, so no iterator would stay valid.
    for (size_t next = 0; next < aliases.size(); ++next)
      for (OpOperand &use : aliases[next].getUses())
        visit(use);
    return access;
  }

private:
  void visit(OpOperand &use) {
    Operation *op = use.getOwner();
    if (auto call = dyn_cast<func::CallOp>(op)) {
      addArgument(op, call.getCalleeAttr(), use.getOperandNumber());
    } else if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op)) {
      addArgument(op, launch.getKernel(),
                  use.getOperandNumber() -
                      launch.getKernelOperands().getBeginOperandIndex());
    } else if (op->hasTrait<OpTrait::IsTerminator>()) {
      // An array that the entry returns is copied.
      if (isa<func::ReturnOp>(op))
        access = access | Access::Read;
      op = op->getParentOp();
    } else if (auto effects = dyn_cast<MemoryEffectOpInterface>(op)) {
      if (effects.getEffectOnValue<MemoryEffects::Read>(use.get()))
        access = access | Access::Read;
      if (effects.getEffectOnValue<MemoryEffects::Write>(use.get()))
        access = access | Access::Write;
    } else if (!op->hasTrait<OpTrait::HasRecursiveMemoryEffects>()) {
      access = Access::ReadWrite;
    }
    addBuffers(op->getResults());
    if (!isa<FunctionOpInterface>(op))
      for (Region &region : op->getRegions())
        addBuffers(region.getArguments());
  }

  void addArgument(Operation *user, SymbolRefAttr name, unsigned position) {
    auto callee =
        SymbolTable::lookupNearestSymbolFrom<FunctionOpInterface>(user, name);
    aliases.insert(callee.getArgument(position));
  }

  void addBuffers(ValueRange values) {
    for (Value value : values)
      if (isa<MemRefType>(value.getType()))
        aliases.insert(value);
  }

  llvm::SetVector<Value> aliases;
  Access access = Access::None;
};

/// The sign that `attribute` states for `type`, or for the elements of it.
FailureOr<Sign> readSign(Attribute attribute, Type type, Location loc) {
  if (!attribute)
    return Sign::Unstated;
  auto word = dyn_cast<StringAttr>(attribute);
  if (!word || (word != "signed" && word != "unsigned"))
    return emitError(loc) << "'" << signAttrName
                          << R"(' must be "signed" or "unsigned", not )"
                          << attribute;
  if (!takesSign(*toElementType(getElementTypeOrSelf(type))))
    return emitError(loc) << "'" << signAttrName
                          << "' needs integers of 8 bits or more, not " << type;
  return word == "signed" ? Sign::Signed : Sign::Unsigned;
}

LogicalResult addSigns(FunctionOpInterface function, Signature &signature) {
  for (auto [position, parameter] : llvm::enumerate(signature.parameters)) {
    BlockArgument argument = function.getArgument(position);
    FailureOr<Sign> sign = readSign(function.getArgAttr(position, signAttrName),
                                    argument.getType(), argument.getLoc());
    if (failed(sign))
      return failure();
    parameter.sign = *sign;
  }
  for (auto [position, type] : llvm::enumerate(function.getResultTypes())) {
    FailureOr<Sign> sign =
        readSign(function.getResultAttr(position, signAttrName), type,
                 function.getLoc());
    if (failed(sign))
      return failure();
    if (*sign == Sign::Unstated)
      continue;
    signature.resultSigns.resize(signature.results.size());
    signature.resultSigns[position] = *sign;
  }
  return success();
}

Parameter describeBuffer(FunctionOpInterface function, BlockArgument argument,
                         std::string name) {
  auto type = cast<MemRefType>(argument.getType());
  Parameter parameter =
      Parameter::buffer(std::move(name), *toElementType(type.getElementType()),
                        type.getRank(), findAccess(argument));
  parameter.sizes = type.getShape().vec();
  if (!type.getLayout().isIdentity())
    llvm::append_range(parameter.strides, type.getStridesAndOffset().first);
  parameter.noalias =
      function.getArgAttr(argument.getArgNumber(), "llvm.noalias") != nullptr;
  return parameter;
}

} // namespace

std::optional<ElementType> multiramp::toElementType(Type type) {
  const std::pair<bool, ElementType> cases[] = {
      {type.isSignlessInteger(1), ElementType::I1},
      {type.isSignlessInteger(8), ElementType::I8},
      {type.isSignlessInteger(16), ElementType::I16},
      {type.isSignlessInteger(32), ElementType::I32},
      {type.isSignlessInteger(64), ElementType::I64},
      {type.isIndex(), ElementType::Index},
      {type.isF16(), ElementType::F16},
      {type.isBF16(), ElementType::BF16},
      {type.isF32(), ElementType::F32},
      {type.isF64(), ElementType::F64}};
  for (auto [matches, element] : cases)
    if (matches)
      return element;
  return std::nullopt;
}

Access multiramp::findAccess(Value buffer) {
  return AccessFinder().find(buffer);
}

FailureOr<Signature> multiramp::deriveSignature(FunctionOpInterface function,
                                                const Source &source) {
  Signature signature;
  // The body of a kernel has its local memory as further arguments.
  for (BlockArgument argument :
       function.getArguments().take_front(function.getNumArguments())) {
    std::string name = findArgumentName(argument, source);
    if (isa<MemRefType>(argument.getType()))
      signature.parameters.push_back(
          describeBuffer(function, argument, std::move(name)));
    else if (std::optional<ElementType> type =
                 toElementType(argument.getType()))
      signature.parameters.push_back(Parameter::scalar(std::move(name), *type));
    else
      return emitError(argument.getLoc())
             << "a parameter of the entry must be a scalar or a memref, not "
             << argument.getType();
  }
  for (auto [position, type] : llvm::enumerate(function.getResultTypes())) {
    auto array = dyn_cast<MemRefType>(type);
    std::optional<ElementType> element =
        toElementType(array ? array.getElementType() : type);
    if (!element)
      return function.emitError()
             << "a result of the entry must be a scalar or a memref, not "
             << type;
    signature.results.push_back(*element);
    if (!array)
      continue;
    signature.resultSizes.resize(function.getNumResults());
    signature.resultSizes[position] = array.getShape().vec();
  }
  if (failed(addSigns(function, signature)))
    return failure();
  return signature;
}
