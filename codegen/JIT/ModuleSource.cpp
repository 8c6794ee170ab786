#include "multiramp/IR/ModuleSource.h"

#include "lib/Frontend/Diagnostics.h"
#include "lib/Frontend/ModuleScan.h"
#include "multiramp/IR/Dialect.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace multiramp;

namespace {

/// Tells what the JIT's own contexts could not read.
class ForeignParts {
public:
  ForeignParts() { registerDialects(known); }

  bool isForeign(StringRef dialect) const {
    return dialect != "builtin" && !known.getDialectAllocator(dialect);
  }

  template <typename AttributeOrType>
  bool appearIn(AttributeOrType root) const {
    auto visit = [&](auto part) {
      bool isOpaque = false;
      if constexpr (std::is_same_v<decltype(part), Attribute>)
        isOpaque = isa<OpaqueAttr>(part);
      else
        isOpaque = isa<OpaqueType>(part);
      return isOpaque || isForeign(part.getDialect().getNamespace())
                 ? WalkResult::interrupt()
                 : WalkResult::advance();
    };
    return root
        .walk([&](Attribute part) { return visit(part); },
              [&](Type part) { return visit(part); })
        .wasInterrupted();
  }

private:
  DialectRegistry known;
};

LogicalResult refuseForeignOps(ModuleOp module, const ForeignParts &foreign) {
  auto visit = [&](Operation *op) -> WalkResult {
    if (foreign.isForeign(op->getName().getDialectNamespace()))
      return op->emitOpError() << "is not supported";
    SmallVector<Type> types(op->getResultTypes());
    for (Region &region : op->getRegions())
      llvm::append_range(types, region.getArgumentTypes());
    for (Type type : types)
      if (foreign.appearIn(type))
        return op->emitOpError()
               << "uses the type " << type << ", which is not supported";
    return success();
  };
  return failure(module->walk<WalkOrder::PreOrder>(visit).wasInterrupted());
}

void dropForeignAttributes(ModuleOp module, const ForeignParts &foreign) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](DictionaryAttr entries) {
    auto kept = llvm::filter_to_vector(entries, [&](NamedAttribute entry) {
      // These two hold a dictionary for each value, which is filtered in turn.
      return entry.getName() == "arg_attrs" || entry.getName() == "res_attrs" ||
             !foreign.appearIn(entry.getValue());
    });
    return DictionaryAttr::get(module.getContext(), kept);
  });
  replacer.addReplacement([&](FusedLoc fused) -> LocationAttr {
    if (!fused.getMetadata() || !foreign.appearIn(fused.getMetadata()))
      return fused;
    return FusedLoc::get(module.getContext(), fused.getLocations());
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/true);
}

LogicalResult writeModule(ModuleOp module, std::string &bytes) {
  ForeignParts foreign;
  // The writer takes valid IR for granted.
  if (failed(refuseForeignOps(module, foreign)) || failed(verify(module)))
    return failure();
  OwningOpRef<ModuleOp> copy = module.clone();
  dropForeignAttributes(*copy, foreign);
  llvm::raw_string_ostream stream(bytes);
  return writeBytecodeToFile(*copy, stream);
}

} // namespace

Source multiramp::toSource(ModuleOp module) {
  Source source = {.name = "<module>"};
  if (!module) {
    source.error = Error{"the module is null"};
    return source;
  }
  if (std::optional<std::string> fault = scanModule(module)) {
    source.error = makeErrorAt({source.name}, *fault);
    return source;
  }
  DiagnosticCollector diagnostics(*module.getContext());
  if (failed(writeModule(module, source.bytes)))
    source.error = diagnostics.getError();
  return source;
}
