// `arith` takes only signless integers, so a program with `ui8` elements casts
// each one that it loads or stores. Without the signs those casts do nothing.

#include "passes/Import/Convert/Convert.h"

#include "lib/Frontend/Signature.h"

#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace multiramp;

/// The value of `mr.sign` for `type`, or null.
static StringAttr describeSign(Type type) {
  auto integer = dyn_cast<IntegerType>(getElementTypeOrSelf(type));
  if (!integer || integer.isSignless() || integer.getWidth() < 8)
    return nullptr;
  return StringAttr::get(type.getContext(),
                         integer.isSigned() ? "signed" : "unsigned");
}

static void recordSigns(FunctionOpInterface function) {
  for (auto [position, type] : llvm::enumerate(function.getArgumentTypes()))
    if (StringAttr sign = describeSign(type))
      function.setArgAttr(position, signAttrName, sign);
  for (auto [position, type] : llvm::enumerate(function.getResultTypes()))
    if (StringAttr sign = describeSign(type))
      function.setResultAttr(position, signAttrName, sign);
}

void importing::removeSigns(ModuleOp module) {
  module.walk(recordSigns);

  AttrTypeReplacer replacer;
  replacer.addReplacement([](IntegerType type) -> Type {
    return IntegerType::get(type.getContext(), type.getWidth());
  });
  // The sign of a single number is part of an op's definition.
  replacer.addReplacement([](IntegerAttr number) {
    return std::pair(Attribute(number), WalkResult::skip());
  });
  replacer.addReplacement([&](DenseIntElementsAttr elements) {
    Attribute signless =
        elements.bitcast(replacer.replace(elements.getElementType()));
    return std::pair(signless, WalkResult::skip());
  });
  replacer.addReplacement([&](DenseResourceElementsAttr elements) {
    Attribute signless = DenseResourceElementsAttr::get(
        cast<ShapedType>(replacer.replace(elements.getType())),
        elements.getRawHandle());
    return std::pair(signless, WalkResult::skip());
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);

  module.walk([](UnrealizedConversionCastOp cast) {
    if (!llvm::equal(cast.getOperandTypes(), cast.getResultTypes()))
      return;
    cast.replaceAllUsesWith(cast.getOperands());
    cast.erase();
  });
}
