#include "codegen/Common/RunPasses.h"

#include "multiramp/Passes/Pipeline.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassInstrumentation.h"

using namespace mlir;
using multiramp::CompileSettings;

namespace {
/// Counts the passes that run on the whole module.
class PassCounter : public PassInstrumentation {
public:
  PassCounter(const CompileSettings &settings, size_t total)
      : settings(settings), total(total) {}

  void runAfterPass(Pass *, Operation *op) override {
    if (!op->getParentOp())
      settings.report("scheduling and vectorizing", ++done, total);
  }

private:
  const CompileSettings &settings;
  size_t total;
  size_t done = 0;
};
} // namespace

LogicalResult
multiramp::runPasses(ModuleOp module,
                     function_ref<void(OpPassManager &)> addPasses) {
  PassManager passes(module.getContext());
  // Once at the end is enough to keep broken IR from LLVM, and is quicker.
  passes.enableVerifier(false);
  addPasses(passes);
  return success(succeeded(passes.run(module)) && succeeded(verify(module)));
}

LogicalResult
multiramp::runPipeline(PreparedProgram &program, const Target &target,
                       std::function<LogicalResult(ModuleOp)> afterPlanning) {
  PassManager passes(program.module->getContext());
  // Once at the end is enough to keep broken IR from LLVM, and is quicker.
  passes.enableVerifier(false);
  Result<void> built =
      buildPipeline(passes, {.target = target.name,
                             .checked = program.checked,
                             .requestLanes = program.requestLanes,
                             .asWritten = program.asWritten,
                             .unchecked = program.unchecked,
                             .floatMode = program.floatMode,
                             .noMatrixUnits = program.noMatrixUnits,
                             .isCore = true,
                             .afterPlanning = std::move(afterPlanning)});
  if (!built)
    return program.module->emitError() << built.error().message;
  if (program.settings.onProgress)
    passes.addInstrumentation(
        std::make_unique<PassCounter>(program.settings, passes.size()));
  return success(succeeded(passes.run(*program.module)) &&
                 succeeded(verify(*program.module)));
}

std::string multiramp::printIR(Operation *op) {
  std::string text;
  llvm::raw_string_ostream(text) << *op << "\n";
  return text;
}
