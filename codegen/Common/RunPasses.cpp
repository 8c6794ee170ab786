#include "codegen/Common/RunPasses.h"

#include "mlir/IR/Verifier.h"

using namespace mlir;

LogicalResult
multiramp::runPasses(ModuleOp module,
                     function_ref<void(OpPassManager &)> addPasses) {
  PassManager passes(module.getContext());
  // Once at the end is enough to keep broken IR from LLVM, and is quicker.
  passes.enableVerifier(false);
  addPasses(passes);
  return success(succeeded(passes.run(module)) && succeeded(verify(module)));
}

std::string multiramp::printIR(Operation *op) {
  std::string text;
  llvm::raw_string_ostream(text) << *op << "\n";
  return text;
}
