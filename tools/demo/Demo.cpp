// Vectorizes a scalar matrix multiply, and runs it on the CPU and on Vulkan.

#include "codegen/Common/Program.h"
#include "codegen/Common/RunPasses.h"
#include "lib/Frontend/Diagnostics.h"
#include "lib/Support/Errors.h"
#include "multiramp/JIT.h"
#include "multiramp/Passes/Simplify.h"
#include "multiramp/Passes/VectorizeLoops.h"
#include "tools/Common/CommandLine.h"
#include "tools/Harness/DeviceCall.h"
#include "tools/Harness/Reference.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace multiramp;
using namespace multiramp::tools;

namespace {

constexpr int64_t side = 192;
constexpr int timedCalls = 10;

/// The benchmark's matrix multiply, without its comments.
Source getProgram(bool hasRequest) {
  std::string_view file =
#include "Kernel.inc"
      ;
  std::string text(file.substr(file.find("func.func")));
  if (size_t at = text.find(" {mr.vectorize"); !hasRequest)
    text.erase(at, text.find('\n', at) - at);
  return {text, "sgemm_6x64.mlir"};
}

/// The first loop that carries vectors, which is the sum over a full tile.
mlir::scf::ForOp findTileLoop(mlir::ModuleOp module) {
  mlir::scf::ForOp found;
  module.walk([&](mlir::scf::ForOp loop) {
    if (!found &&
        llvm::any_of(loop.getResultTypes(), llvm::IsaPred<mlir::VectorType>))
      found = loop;
  });
  return found;
}

Result<void> showVectorized(const Source &source) {
  std::unique_ptr<mlir::MLIRContext> context = createContext();
  DiagnosticCollector diagnostics(*context);
  mlir::FailureOr<PreparedProgram> program = loadProgram(*context, source, {});
  Machine host = lookupTarget("host")->machine;
  auto addPasses = [&](mlir::OpPassManager &passes) {
    passes.addPass(createSimplifyPass());
    passes.addPass(
        createVectorizeLoopsPass({.vectorBits = host.vectorBits,
                                  .vectorRegisters = host.vectorRegisters}));
    passes.addPass(createSimplifyPass());
  };
  if (failed(program) || failed(runPasses(*program->module, addPasses)))
    return diagnostics.getError();
  MULTIRAMP_LET(artifact, JIT().compile(source, "host"));
  for (const Remark &remark : artifact.remarks)
    print(formatRemark(remark) + "\n");
  mlir::scf::ForOp loop = findTileLoop(*program->module);
  if (!loop)
    return makeError("the vectorizer left no vector loop");
  print("\nThe sum over one tile of C, which stays in registers:\n\n" +
        printIR(loop));
  return {};
}

struct Problem {
  std::vector<Input> inputs;
  std::vector<Output> expected;
};

Result<Problem> makeProblem() {
  MULTIRAMP_LET(reference, Reference::load(getProgram(false), ""));
  std::vector<std::string> words(3, fmt::format("rand:{0}x{0}", side));
  MULTIRAMP_LET(inputs, parseInputs(reference.getSignature(), words));
  MULTIRAMP_LET(expected, reference.run(inputs));
  return Problem{std::move(inputs), std::move(expected)};
}

/// In GFLOP/s, if the result is right.
Result<double> measure(const JIT &jit, const Source &source,
                       const Device &device, const Problem &problem) {
  MULTIRAMP_LET(kernel, jit.compile(source, device));
  MULTIRAMP_LET(call, DeviceCall::prepare(device, kernel, problem.inputs));
  MULTIRAMP_LET(time, call.runBestOf(timedCalls));
  MULTIRAMP_LET(outputs, call.readOutputs());
  // The inputs are eighths, so every order of the sum gives the same bits.
  MULTIRAMP_TRY(compareOutputs(outputs, problem.expected, {}));
  return 2.0 * side * side * side / static_cast<double>(time.count());
}

Result<void> compareOn(std::string_view name, const JIT &jit,
                       const Problem &problem) {
  MULTIRAMP_LET(device, Device::open(name));
  MULTIRAMP_LET(plain, measure(jit, getProgram(false), device, problem));
  MULTIRAMP_LET(vectorized, measure(jit, getProgram(true), device, problem));
  print(fmt::format("{:<8}{:>14.2f}{:>14.2f}{:>9.1f}x  {:<8}{}\n", name, plain,
                    vectorized, vectorized / plain, "exact",
                    device.getInfo().name));
  return {};
}

Result<void> runDemo(const CommandLine &line) {
  if (!line.files.empty() || !line.rest.empty())
    return makeError("the demo takes no arguments");
  print("1. Scalar loops, with a request for 64 columns of 6 rows\n\n" +
        getProgram(true).bytes + "\n2. What the vectorizer made of them\n\n");
  MULTIRAMP_TRY(showVectorized(getProgram(true)));

  print(
      fmt::format("\n3. GFLOP/s on {0} x {0} matrices, the best of {1} calls, "
                  "checked against the interpreter\n\n",
                  side, timedCalls));
  print(fmt::format("{:<8}{:>14}{:>14}{:>10}  {:<8}{}\n", "device",
                    "no request", "with request", "ratio", "result", "name"));
  MULTIRAMP_LET(problem, makeProblem());
  JIT jit;
  for (std::string_view device : {"cpu", "vulkan"})
    MULTIRAMP_TRY(compareOn(device, jit, problem));
  return {};
}

} // namespace

int main(int argc, char **argv) {
  return runTool({"multiramp-demo", "usage: multiramp-demo", {}, runDemo}, argc,
                 argv);
}
