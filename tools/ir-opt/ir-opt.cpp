// An mlir-opt that knows the `mr` dialect and its passes. Unlike that, it
// measures its input first, and a failure leaves the output file as it was.

#include "lib/Frontend/Parse.h"
#include "lib/Support/Errors.h"
#include "lib/Support/Files.h"
#include "multiramp/IR/Dialect.h"
#include "multiramp/Passes/Pipeline.h"
#include "tools/Common/CommandLine.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using namespace multiramp;

/// Gives whether the passes succeeded. If not, MLIR has said why.
static Result<bool> run(int argc, char **argv, DialectRegistry &registry) {
  auto [inputPath, outputPath] = registerAndParseCLIOptions(
      argc, argv, "MultiRamp's pass driver\n", registry);
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  config.allowUnregisteredDialects(true);
  if (config.shouldShowDialects() || config.shouldListPasses())
    return succeeded(MlirOptMain(argc, argv, inputPath, outputPath, registry));

  // Only `-o` may name the input, which rewrites it in place.
  for (const std::string &path :
       {config.getRemarksOutputFile(), config.getReproducerFilename().str()})
    MULTIRAMP_TRY(tools::checkNotInput(path, inputPath));
  MULTIRAMP_LET(source, tools::readSource(inputPath));
  MULTIRAMP_LET(bytes, screenSource(source));
  std::string output;
  llvm::raw_string_ostream stream(output);
  bool passed = succeeded(MlirOptMain(
      stream, llvm::MemoryBuffer::getMemBufferCopy(bytes, source.name),
      registry, config));
  if (outputPath == "-")
    tools::print(output);
  else if (passed)
    MULTIRAMP_TRY(writeFile(outputPath, output));
  return passed;
}

int main(int argc, char **argv) {
  tools::beginTool();
  DialectRegistry registry;
  registerDialects(registry);
  multiramp::registerPasses();
  registerTransformsPasses();
  Result<bool> passed = run(argc, argv, registry);
  if (!passed)
    return tools::endTool("ir-opt", passed.error());
  return *passed ? tools::endTool("ir-opt", {}) : 1;
}
