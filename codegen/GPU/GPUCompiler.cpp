#include "codegen/GPU/GPUCompiler.h"

#include "codegen/Common/RunPasses.h"
#include "codegen/GPU/Checks/LaunchOrder.h"
#include "codegen/GPU/HostProgram.h"
#include "codegen/GPU/Kernels.h"

using namespace mlir;
using namespace multiramp;

static FailureOr<Artifact> compile(PreparedProgram &program,
                                   const Target &target,
                                   const GPUBackend &backend,
                                   GPUCodeForm form) {
  auto refusePrint = [&](gpu::PrintfOp print) -> WalkResult {
    return emitError(print.getLoc())
           << "the program prints, which it can do only on the CPU "
              "and in the interpreter, not for '"
           << target.name << "'";
  };
  if (program.module->walk(refusePrint).wasInterrupted())
    return failure();

  Artifact artifact;
  artifact.backend = target.getBackend();
  artifact.target = target.name;
  artifact.kind = program.isKernel ? EntryKind::Grid : EntryKind::Function;
  artifact.entry = program.entryName;
  artifact.signature = program.signature;

  // Scalar kernels still show exactly what each dispatch reads and writes.
  gpu::GPUModuleOp kernels;
  LaunchOrder order;
  auto takeHostCode = [&](ModuleOp module) -> LogicalResult {
    if (!program.isKernel) {
      auto entry = cast<func::FuncOp>(*program.getEntry());
      ProfiledNests nests;
      if (program.profile)
        nests = ProfiledNests::find(entry.front());
      artifact.profiledNests = nests.locations;
      FailureOr<host::Bytecode> hostProgram = emitHostProgram(
          entry, collectKernels(module), nests, artifact.globals);
      if (failed(hostProgram))
        return failure();
      artifact.hostProgram = hostProgram->encode();
      order = LaunchOrder(program.getEntry());
    }
    kernels = mergeKernels(module);
    return success();
  };
  if (failed(runPipeline(program, target, takeHostCode)))
    return failure();
  SmallVector<gpu::GPUFuncOp> functions = collectKernels(*program.module);
  DenseSet<Operation *> followers = order.findFollowersOfChecks(functions);
  CheckMessageTable messages;
  for (gpu::GPUFuncOp kernel : functions) {
    if (failed(legalizeKernel(kernel, target.machine)))
      return failure();
    artifact.kernels.push_back(
        finishKernel(kernel, followers.contains(kernel), messages));
  }
  artifact.checkMessages = std::move(messages.texts);
  program.settings.report("generating code");
  FailureOr<std::string> code = backend.emit(kernels, artifact.kernels, form);
  if (failed(code))
    return failure();
  artifact.code = std::move(*code);
  return artifact;
}

FailureOr<Artifact> multiramp::compileForGPU(PreparedProgram &program,
                                             const Target &target,
                                             const GPUBackend &backend) {
  return compile(program, target, backend, GPUCodeForm::Binary);
}

FailureOr<std::string> multiramp::emitForGPU(PreparedProgram &program,
                                             const Target &target,
                                             const GPUBackend &backend,
                                             OutputForm form) {
  if (form == OutputForm::Header)
    return program.module->emitError()
           << "only a CPU target has a C header; for '" << target.name
           << "', load the artifact with the runtime";
  if (form == OutputForm::MLIR) {
    if (failed(runPipeline(program, target)))
      return failure();
    return printIR(*program.module);
  }
  FailureOr<Artifact> artifact =
      compile(program, target, backend,
              form == OutputForm::LLVM       ? GPUCodeForm::LLVM
              : form == OutputForm::Assembly ? GPUCodeForm::Assembly
                                             : GPUCodeForm::Binary);
  if (failed(artifact))
    return failure();
  return std::move(artifact->code);
}
