#include "test/Fuzz/Branches.h"

#include "lib/Transforms/Structure/Structure.h"

#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

namespace multiramp::fuzz {

OwningOpRef<ModuleOp> lowerToBranches(ModuleOp program) {
  OwningOpRef<ModuleOp> module = program.clone();
  // Upstream lowers `affine` with flags that the program did not have, and lets
  // a narrow counter wrap.
  if (failed(lowerToSCF(*module)))
    return nullptr;
  widenCounters(*module);
  ScopedDiagnosticHandler quiet(program.getContext(), [](Diagnostic &) {});
  PassManager passes(program.getContext());
  passes.addPass(createSCFToControlFlowPass());
  // It fails on a branch in the body of an atomic, which must be one block.
  return succeeded(passes.run(*module)) ? std::move(module) : nullptr;
}

} // namespace multiramp::fuzz
