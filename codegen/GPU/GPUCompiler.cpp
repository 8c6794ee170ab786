#include "codegen/GPU/GPUCompiler.h"

#include "codegen/Common/RunPasses.h"
#include "codegen/GPU/HostProgram.h"
#include "codegen/GPU/Kernels.h"
#include "multiramp/Passes/ExpandMath.h"
#include "multiramp/Passes/Pipeline.h"
#include "multiramp/Passes/PlanLaunches.h"
#include "multiramp/Passes/Simplify.h"

using namespace mlir;
using namespace multiramp;

static LogicalResult planLaunches(Program &program, const GPUTraits &traits) {
  if (program.checked)
    return program.module->emitError()
           << "checked mode is for a CPU; check the program there, and compile "
              "it for a GPU without";
  return runPasses(*program.module, [&](OpPassManager &passes) {
    passes.addPass(createSimplifyPass());
    passes.addPass(createPlanLaunchesPass({.gpu = true,
                                           .groupSize = traits.groupSize,
                                           .warpSize = traits.warpSize,
                                           .shuffles = traits.shuffles}));
  });
}

static LogicalResult lowerKernels(ModuleOp module, const GPUTraits &traits) {
  auto addPasses = [&](OpPassManager &passes) {
    OpPassManager &device = passes.nest<gpu::GPUModuleOp>();
    addVectorPasses(device, {.vectorBits = 128,
                             .maxLanes = traits.maxLanes,
                             .dots = traits.dots,
                             .maskedStores = false});
    device.addPass(createExpandMathPass({.hasFma = traits.hasFma}));
  };
  return success(
      succeeded(runPasses(module, addPasses)) &&
      llvm::all_of(collectKernels(module), [](gpu::GPUFuncOp kernel) {
        return succeeded(legalizeKernel(kernel));
      }));
}

static FailureOr<Artifact> compile(Program &program, const Target &target,
                                   const GPUBackend &backend,
                                   GPUCodeForm form) {
  ModuleOp module = *program.module;
  GPUTraits traits = backend.getTraits();
  if (failed(planLaunches(program, traits)))
    return failure();

  Artifact artifact;
  artifact.backend = target.getBackend();
  artifact.target = target.name;
  artifact.kind = program.isKernel ? EntryKind::Grid : EntryKind::Function;
  artifact.entry = program.entryName;
  artifact.signature = program.signature;
  // Scalar kernels still show exactly what each dispatch reads and writes.
  if (!program.isKernel) {
    FailureOr<host::Program> hostProgram = emitHostProgram(
        cast<func::FuncOp>(*program.getEntry()), collectKernels(module));
    if (failed(hostProgram))
      return failure();
    artifact.hostProgram = hostProgram->encode();
  }

  gpu::GPUModuleOp kernels = mergeKernels(module);
  if (failed(lowerKernels(module, traits)))
    return failure();
  for (gpu::GPUFuncOp kernel : collectKernels(module))
    artifact.kernels.push_back(describeKernel(kernel));
  FailureOr<std::string> code = backend.emit(kernels, artifact.kernels, form);
  if (failed(code))
    return failure();
  artifact.code = std::move(*code);
  return artifact;
}

FailureOr<Artifact> multiramp::compileForGPU(Program &program,
                                             const Target &target,
                                             const GPUBackend &backend) {
  return compile(program, target, backend, GPUCodeForm::Binary);
}

FailureOr<std::string> multiramp::emitForGPU(Program &program,
                                             const Target &target,
                                             const GPUBackend &backend,
                                             OutputForm form) {
  if (form == OutputForm::Header)
    return program.module->emitError()
           << "only a CPU target has a C header; for '" << target.name
           << "', load the artifact with the runtime";
  if (form == OutputForm::MLIR) {
    if (failed(planLaunches(program, backend.getTraits())) ||
        failed(lowerKernels(*program.module, backend.getTraits())))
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
