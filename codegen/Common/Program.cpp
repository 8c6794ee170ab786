#include "codegen/Common/Program.h"

#include "lib/Frontend/Constants.h"
#include "lib/Frontend/Entry.h"
#include "lib/Frontend/Parse.h"
#include "lib/Frontend/Signature.h"
#include "lib/Frontend/Validate.h"
#include "multiramp/IR/Dialect.h"
#include "multiramp/Passes/Import.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace multiramp;

FunctionOpInterface PreparedProgram::getEntry() const {
  if (!isKernel)
    return module.get().lookupSymbol<FunctionOpInterface>(entryName);
  for (auto kernels : module.get().getOps<gpu::GPUModuleOp>())
    if (auto kernel = kernels.lookupSymbol<FunctionOpInterface>(entryName))
      return kernel;
  return nullptr;
}

std::unique_ptr<MLIRContext> multiramp::createContext() {
  DialectRegistry registry;
  registerDialects(registry);
  auto context =
      std::make_unique<MLIRContext>(registry, MLIRContext::Threading::DISABLED);
  context->allowUnregisteredDialects();
  context->printOpOnDiagnostic(false);
  return context;
}

FailureOr<PreparedProgram>
multiramp::loadProgram(MLIRContext &context, const Source &source,
                       const CompileOptions &options,
                       const CompileSettings &settings) {
  settings.report("parsing");
  OwningOpRef<ModuleOp> module = parseSource(context, source);
  if (!module)
    return failure();
  settings.report("importing");
  FailureOr<FunctionOpInterface> entry = chooseEntry(*module, options.entry);
  if (failed(entry) || failed(keepOnlyEntry(*module, *entry)) ||
      failed(convertToCore(
          *module,
          {.asWritten = options.asWritten || options.checked,
           .reassociate = options.floatMode >= FloatMode::Reassociate})) ||
      failed(validateModule(*module)))
    return failure();
  FailureOr<Signature> signature = deriveSignature(*entry, source);
  if (failed(signature) ||
      failed(fixArguments(*entry, *signature, options.constants)))
    return failure();
  return PreparedProgram{std::move(module),
                         entry->getName().str(),
                         isa<gpu::GPUFuncOp>(*entry),
                         std::move(*signature),
                         options.checked,
                         options.requestLanes,
                         options.flushDenormals,
                         options.asWritten,
                         options.unchecked,
                         options.floatMode,
                         options.profile,
                         options.noMatrixUnits,
                         settings};
}
